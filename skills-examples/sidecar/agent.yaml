# An agent that holds no token: `skillgate proxy` runs beside it. Apply ../access.yaml and ../word-count first.
apiVersion: batch/v1
kind: Job
metadata:
  name: agent-with-sidecar
  namespace: skills-examples
spec:
  backoffLimit: 0
  template:
    spec:
      serviceAccountName: agent
      automountServiceAccountToken: false
      enableServiceLinks: false
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: skillgate
          image: skillgate:0.1.0 # where you pushed Skillgate's image
          restartPolicy: Always # a sidecar: it starts before the agent and stops after it
          args:
            - proxy
            - --url=http://skillgate-gateway.skillgate
            - --token-file=/var/run/skillgate/token
          # The proxy listens on loopback alone, where the kubelet's HTTP probes cannot reach it.
          startupProbe:
            exec:
              command: [node, --eval, "fetch('http://127.0.0.1:8090/healthz').then((r) => process.exit(r.ok ? 0 : 1))"]
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 60
          resources:
            requests: {cpu: 20m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext: &restricted
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: skillgate-token, mountPath: /var/run/skillgate, readOnly: true}
      containers:
        - name: agent
          image: skillgate:0.1.0 # your agent's image; this one only lends its Node.js
          command:
            - node
            - --input-type=module
            - --eval
            - |
              const body = JSON.stringify({ text: 'to be or not to be' });
              const response = await fetch('http://127.0.0.1:8090/skills/text:count:words:v1/invoke', { method: 'POST', body });
              console.log(await response.text());
              process.exit(response.ok ? 0 : 1);
          securityContext: *restricted
      volumes:
        - name: skillgate-token
          projected:
            sources:
              - serviceAccountToken: {audience: skillgate, expirationSeconds: 600, path: token}
