{{- if .Values.monitoring.prometheusRule.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "skillgate.metadata" (list . "metrics" "alerts") | fromYaml | merge (pick .Values.monitoring.prometheusRule "labels") | toYaml | nindent 2 }}
spec:
  {{- .Files.Get "files/alerts.yaml" | replace "NAMESPACE" .Release.Namespace | fromYaml | toYaml | nindent 2 }}
{{- end }}
