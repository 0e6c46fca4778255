{{- /* The gateway faces callers, so it can only read. Namespaces lend it their header Secrets by Roles of their own. */}}
{{- define "skillgate.gateway.ownRules" -}}
- apiGroups: [""]
  resources: [configmaps]
  verbs: [list, watch]
{{ include "skillgate.ownSecrets" . }}
{{- end }}

{{- define "skillgate.gateway.watchedRules" -}}
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [list, watch]
{{- if not .Values.watchNamespaces }}
{{- /* The keys that sign ServiceAccount tokens. Most clusters let every ServiceAccount read them anyway. */}}
- nonResourceURLs: [/.well-known/openid-configuration, /openid/v1/jwks]
  verbs: [get]
{{- end }}
{{- end }}

{{- include "skillgate.rbac" (dict "root" . "component" "gateway"
  "own" (include "skillgate.gateway.ownRules" .)
  "watched" (include "skillgate.gateway.watchedRules" .)) }}
