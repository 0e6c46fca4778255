apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "skillgate.metadata" (list . "controller") | nindent 2 }}
spec:
  replicas: {{ .Values.controller.replicas }}
  selector:
    matchLabels:
      {{- include "skillgate.selector" "controller" | nindent 6 }}
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      {{- include "skillgate.podMetadata" (list . "controller") | nindent 6 }}
    spec:
      serviceAccountName: skillgate-controller
      {{- include "skillgate.pod" (list . "controller") | nindent 6 }}
      {{- include "skillgate.spread" "controller" | nindent 6 }}
      containers:
        - name: controller
          {{- include "skillgate.container" . | nindent 10 }}
          args:
            - controller
            {{- include "skillgate.sharedArgs" . | nindent 12 }}
            - --metrics-port=9090
            - --image=$(IMAGE)
            - --image-pull-policy={{ .Values.image.pullPolicy }}
            {{- range .Values.image.pullSecrets }}
            - --image-pull-secret={{ . }}
            {{- end }}
            {{- range .Values.skills.allowedEndpoints }}
            {{ include "skillgate.arg" (list "allow-endpoint" .) }}
            {{- end }}
            {{- range $domain, $namespace := .Values.skills.reservedDomains }}
            {{ include "skillgate.arg" (list "reserve-domain" (printf "%s=%s" $domain $namespace)) }}
            {{- end }}
            {{- if .Values.skills.allowHostAccess }}
            - --allow-host-access
            {{- end }}
            {{- range .Values.monitoring.prometheusPeers }}
            {{ include "skillgate.arg" (list "metrics-peer" (toJson .)) }}
            {{- end }}
            {{- with .Values.repair.model }}
            {{- if or .name .url }}
            {{ include "skillgate.arg" (list "repair-model" (required "repair.model.url needs repair.model.name" .name)) }}
            {{ include "skillgate.arg" (list "repair-model-url" (required "repair.model.name needs repair.model.url" .url)) }}
            {{- end }}
            {{- end }}
          env:
            {{- /* A whole value, so that kustomize can rewrite it along with the container's image. */}}
            - {name: IMAGE, value: {{ include "skillgate.image" . | quote }}}
            {{- with .Values.repair.model.existingSecret }}
            - {name: SKILLGATE_REPAIR_MODEL_KEY, valueFrom: {secretKeyRef: {name: {{ quote . }}, key: key}}}
            {{- end }}
            {{- with .Values.controller.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 9090}
          {{- include "skillgate.probes" "metrics" | nindent 10 }}
          resources:
            {{- toYaml .Values.controller.resources | nindent 12 }}
