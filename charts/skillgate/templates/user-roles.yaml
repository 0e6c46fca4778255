{{- /*
Whoever writes a Skill can run a pod in its namespace, as `edit` already can. A SkillGrant hands out access, as a
RoleBinding does, so it is for `admin` alone. Nobody gets to write status, which is where a repair's proposal is.
*/}}
{{- $read := list "get" "list" "watch" }}
{{- $write := concat $read (list "create" "update" "patch" "delete" "deletecollection") }}
{{- $roles := dict
  "view" (dict "resources" (list "skills" "skills/scale" "skillchains" "skillrepairs") "verbs" $read)
  "edit" (dict "resources" (list "skills" "skills/scale" "skillchains" "skillrepairs") "verbs" $write)
  "admin" (dict "resources" (list "skillgrants") "verbs" $write) }}
{{- if .Values.rbac.aggregate }}
{{- range $role, $rule := $roles }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "skillgate.clusterName" $ }}:{{ $role }}
  labels:
    {{- include "skillgate.labels" $ | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-{{ $role }}: "true"
rules:
  - apiGroups: [skillgate.dev]
    {{- toYaml $rule | nindent 4 }}
{{- end }}
{{- end }}
