{{- define "skillgate.controller.ownRules" -}}
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch, create, update]
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [list, watch]
{{- /* Kubernetes cannot limit `create` by name. */}}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [skillgate-controller]
  verbs: [get, update]
- apiGroups: [""]
  resources: [secrets]
  verbs: [create]
{{ include "skillgate.ownSecrets" . }}
{{- end }}

{{- define "skillgate.controller.watchedRules" -}}
- apiGroups: [skillgate.dev]
  resources: [skills, skillchains, skillgrants]
  verbs: [list, watch]
- apiGroups: [skillgate.dev]
  resources: [skills/status, skillchains/status, skillgrants/status, skillrepairs/status]
  verbs: [patch]
- apiGroups: [skillgate.dev]
  resources: [skillrepairs]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [apps]
  resources: [deployments, controllerrevisions]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [""]
  resources: [services]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [networking.k8s.io]
  resources: [networkpolicies]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [""]
  resources: [pods]
  verbs: [list, watch]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create]
{{- end }}

{{- include "skillgate.rbac" (dict "root" . "component" "controller"
  "own" (include "skillgate.controller.ownRules" .)
  "watched" (include "skillgate.controller.watchedRules" .)) }}
