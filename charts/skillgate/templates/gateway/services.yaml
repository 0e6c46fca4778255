apiVersion: v1
kind: Service
metadata:
  {{- include "skillgate.metadata" (list . "gateway") | nindent 2 }}
  {{- with .Values.gateway.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.gateway.service.type }}
  selector:
    {{- include "skillgate.selector" "gateway" | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http, appProtocol: http}
---
{{- /* The controller finds each replica in this Service's EndpointSlices. */}}
apiVersion: v1
kind: Service
metadata:
  {{- include "skillgate.metadata" (list . "gateway" "gateway-internal") | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "skillgate.selector" "gateway" | nindent 4 }}
  ports:
    - {name: internal, port: 8081, targetPort: internal}
