{{/*
A component's ServiceAccount and its rights. Takes a dict:
  root, component
  own        rules for Skillgate's namespace
  watched    rules for the namespaces that hold skills: cluster-wide, or a Role in each of watchNamespaces
*/}}
{{- define "skillgate.rbac" -}}
{{- $root := .root }}
{{- $home := $root.Release.Namespace }}
{{- $name := printf "%s:%s" (include "skillgate.clusterName" $root) .component }}
{{- $roles := list (dict "kind" "Role" "name" (printf "skillgate-%s" .component) "namespace" $home "rules" .own) }}
{{- if $root.Values.watchNamespaces }}
  {{- range append $root.Values.watchNamespaces $home | uniq }}
    {{- $roles = append $roles (dict "kind" "Role" "name" $name "namespace" . "rules" $.watched) }}
  {{- end }}
{{- else }}
  {{- $roles = append $roles (dict "kind" "ClusterRole" "name" $name "rules" .watched) }}
{{- end -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "skillgate.metadata" (list $root .component) | nindent 2 }}
{{- range $roles }}
{{- $metadata := set (pick . "name" "namespace") "labels" (include "skillgate.labels" $root | fromYaml) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ .kind }}, name: {{ quote .name }}}
subjects:
  - {kind: ServiceAccount, name: skillgate-{{ $.component }}, namespace: {{ quote $home }}}
{{- end }}
{{- end }}

{{/* The only Secrets of Skillgate's namespace that its parts may read. */}}
{{- define "skillgate.ownSecrets" -}}
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [skillgate-internal, {{ .Values.signing.existingSecret | default "skillgate-signing" | quote }}]
  verbs: [get, list, watch]
{{- end }}
