{{- if .Values.networkPolicy.enabled }}
{{- range list "controller" "gateway" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "skillgate.metadata" (list $ .) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "skillgate.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  {{- if or (eq . "gateway") $.Values.monitoring.prometheusPeers }}
  ingress:
    {{- if eq . "gateway" }}
    - ports: [{port: 8080}]
    - ports: [{port: 8081}]
      from:
        - podSelector:
            matchLabels:
              {{- include "skillgate.selector" "controller" | nindent 14 }}
    {{- end }}
    {{- with $.Values.monitoring.prometheusPeers }}
    - ports: [{port: 9090}]
      from:
        {{- toYaml . | nindent 8 }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
