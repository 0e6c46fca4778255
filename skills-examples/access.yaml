apiVersion: v1
kind: Namespace
metadata:
  name: skills-examples
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: agent
  namespace: skills-examples
---
apiVersion: skillgate.dev/v1alpha1
kind: SkillGrant
metadata:
  name: examples
  namespace: skills-examples
spec:
  subjects:
    - serviceAccount: {namespace: skills-examples, name: agent}
    - agent: demo
  skills: ["*"] # a grant reaches only its own namespace
  permissions: ["mail:send"]
