apiVersion: v2
name: skillgate
description: An operator and gateway that holds the tools AI agents call to a written contract.
type: application
version: 0.1.0
appVersion: 0.1.0
# The preStop sleep action is on by default from 1.30.
kubeVersion: ">=1.30.0-0"
keywords: [agents, gateway, mcp, operator]
