{{/*
Namespaced objects have fixed names, by which Skillgate's parts find each other, so a namespace holds one install.
Objects outside that namespace carry its name, so that a cluster can hold several.
*/}}
{{- define "skillgate.clusterName" -}}
skillgate:{{ .Release.Namespace }}
{{- end }}

{{- define "skillgate.labels" -}}
app.kubernetes.io/name: skillgate
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes a component's name. Skills' NetworkPolicies admit the gateway by these labels. */}}
{{- define "skillgate.selector" -}}
app.kubernetes.io/name: skillgate
app.kubernetes.io/component: {{ . }}
{{- end }}

{{/* Takes (list ROOT COMPONENT [NAME]). */}}
{{- define "skillgate.metadata" -}}
{{- $root := index . 0 -}}
name: skillgate-{{ last . }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "skillgate.labels" $root | nindent 2 }}
  app.kubernetes.io/component: {{ index . 1 }}
{{- end }}

{{- define "skillgate.image" -}}
{{- if .Values.image.digest -}}
{{ .Values.image.repository }}@{{ .Values.image.digest }}
{{- else -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}
{{- end }}

{{- define "skillgate.publicUrl" -}}
{{- if .Values.publicUrl -}}
{{ .Values.publicUrl }}
{{- else if .Values.ingress.enabled -}}
http{{ if .Values.ingress.tlsSecret }}s{{ end }}://{{ .Values.ingress.host }}
{{- end }}
{{- end }}

{{- define "skillgate.auditClaim" -}}
{{ .Values.audit.volume.existingClaim | default "skillgate-audit" }}
{{- end }}

{{/* Takes (list FLAG VALUE). Kubernetes would expand $(NAME) in an argument unless the dollar is doubled. */}}
{{- define "skillgate.arg" -}}
- {{ printf "--%s=%v" (first .) (last .) | replace "$" "$$" | quote }}
{{- end }}

{{/* The flags that the controller and the gateway share. */}}
{{- define "skillgate.sharedArgs" -}}
- --namespace={{ .Release.Namespace }}
- --log-level={{ .Values.logLevel }}
{{- range .Values.watchNamespaces }}
- --watch-namespace={{ . }}
{{- end }}
{{- with .Values.signing.existingSecret }}
- --signing-secret={{ . }}
{{- end }}
{{- end }}

{{/* Annotations for objects whose deletion would lose data, in the words of Helm, Argo CD and Flux. */}}
{{- define "skillgate.keep" -}}
helm.sh/resource-policy: keep
argocd.argoproj.io/sync-options: Prune=false,Delete=false
kustomize.toolkit.fluxcd.io/prune: disabled
{{- end }}
