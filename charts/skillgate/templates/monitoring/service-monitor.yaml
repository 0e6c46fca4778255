{{- if .Values.monitoring.serviceMonitor.enabled }}
{{- if and .Values.networkPolicy.enabled (not .Values.monitoring.prometheusPeers) }}
{{- fail "The NetworkPolicy would keep Prometheus out. Name its pods or namespace in monitoring.prometheusPeers." }}
{{- end }}
{{- range list "controller" "gateway" }}
---
{{- /* Apart from the gateway's own Service, which may be a load balancer. An unready pod is worth scraping too. */}}
apiVersion: v1
kind: Service
metadata:
  {{- include "skillgate.metadata" (list $ "metrics" (printf "%s-metrics" .)) | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "skillgate.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: 9090, targetPort: metrics}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "skillgate.metadata" (list . "metrics") | fromYaml | merge (pick .Values.monitoring.serviceMonitor "labels") | toYaml | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "skillgate.selector" "metrics" | nindent 6 }}
  endpoints:
    - {port: metrics, interval: {{ .Values.monitoring.serviceMonitor.interval }}}
{{- end }}
