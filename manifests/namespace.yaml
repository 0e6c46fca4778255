apiVersion: v1
kind: Namespace
metadata:
  name: skillgate
  labels:
    pod-security.kubernetes.io/enforce: restricted
