{{- if .Values.monitoring.dashboard.enabled -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "skillgate.metadata" (list . "metrics" "dashboard") | fromYaml | merge (pick .Values.monitoring.dashboard "labels") | toYaml | nindent 2 }}
data:
  skillgate.json: {{ .Files.Get "files/dashboard.yaml" | fromYaml | toJson | quote }}
{{- end }}
