apiVersion: v1
kind: Pod
metadata:
  {{- include "skillgate.metadata" (list . "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  {{- include "skillgate.pod" (list . "controller") | nindent 2 }}
  containers:
    - name: test
      {{- include "skillgate.container" . | nindent 6 }}
      command:
        - node
        - --input-type=module
        - --eval
        - |
          {{- .Files.Get "files/helm-test.mjs" | nindent 10 }}
      resources:
        requests: {cpu: 10m, memory: 64Mi}
        limits: {memory: 128Mi}
      volumeMounts:
        - {name: token, mountPath: /var/run/skillgate, readOnly: true}
  volumes:
    - name: token
      projected:
        sources:
          - serviceAccountToken: {audience: skillgate, path: token, expirationSeconds: 600}
