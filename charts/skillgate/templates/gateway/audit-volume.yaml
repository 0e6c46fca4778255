{{- if not (or .Values.audit.postgres.existingSecret .Values.audit.volume.existingClaim) -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "skillgate.metadata" (list . "gateway" "audit") | nindent 2 }}
  annotations:
    {{- include "skillgate.keep" . | nindent 4 }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.audit.volume.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.audit.volume.size }}
{{- end }}
