{{- /* maxUnavailable rather than minAvailable, so that a single replica never blocks a node's drain. */}}
{{- range list "controller" "gateway" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "skillgate.metadata" (list $ .) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "skillgate.selector" . | nindent 6 }}
{{- end }}
