{{- $postgres := .Values.audit.postgres.existingSecret }}
{{- if and (not $postgres) (gt (int .Values.gateway.replicas) 1) }}
{{- fail "SQLite serves one gateway replica. Set audit.postgres.existingSecret to run more, as values-ha.yaml does." }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "skillgate.metadata" (list . "gateway") | nindent 2 }}
spec:
  replicas: {{ .Values.gateway.replicas }}
  selector:
    matchLabels:
      {{- include "skillgate.selector" "gateway" | nindent 6 }}
  strategy:
    {{- if $postgres }}
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- else }}
    type: Recreate
    {{- end }}
  template:
    metadata:
      {{- include "skillgate.podMetadata" (list . "gateway") | nindent 6 }}
    spec:
      serviceAccountName: skillgate-gateway
      {{- include "skillgate.pod" (list . "gateway") | nindent 6 }}
      {{- include "skillgate.spread" "gateway" | nindent 6 }}
      {{- /* The last seconds are for committing the last audit records. */}}
      terminationGracePeriodSeconds: {{ add .Values.gateway.preStopSeconds .Values.gateway.drainSeconds 25 }}
      containers:
        - name: gateway
          {{- include "skillgate.container" . | nindent 10 }}
          args:
            - gateway
            {{- include "skillgate.sharedArgs" . | nindent 12 }}
            - --data=/data
            - --max-input-bytes={{ int64 .Values.limits.inputBytes }}
            - --max-output-bytes={{ int64 .Values.limits.outputBytes }}
            - --max-depth={{ int64 .Values.limits.depth }}
            {{- range .Values.auth.issuers }}
            {{ include "skillgate.arg" (list "issuer" (toJson .)) }}
            {{- end }}
            {{- if .Values.auth.requireSignatures }}
            - --require-signatures
            {{- end }}
            {{- if .Values.audit.digestsOnly }}
            - --digests-only
            {{- end }}
            {{- with .Values.audit.retainPayloadDays }}
            - --retain-payload-days={{ int64 . }}
            {{- end }}
            {{- if .Values.market.enabled }}
            - --market
            {{- end }}
            {{- with include "skillgate.publicUrl" . }}
            {{ include "skillgate.arg" (list "public-url" .) }}
            {{- end }}
          {{- if or $postgres .Values.tracing.otlpEndpoint .Values.gateway.env }}
          env:
            {{- if $postgres }}
            - name: SKILLGATE_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: {{ quote $postgres }}, key: {{ quote .Values.audit.postgres.key }}}
            {{- end }}
            {{- with .Values.tracing.otlpEndpoint }}
            - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ quote . }}}
            {{- end }}
            {{- with .Values.gateway.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- end }}
          ports:
            - {name: http, containerPort: 8080}
            - {name: internal, containerPort: 8081}
            - {name: metrics, containerPort: 9090}
          {{- include "skillgate.probes" "http" | nindent 10 }}
          lifecycle:
            preStop:
              sleep: {seconds: {{ .Values.gateway.preStopSeconds }}}
          resources:
            {{- toYaml .Values.gateway.resources | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /data}
            {{- /* SQLite spills large sorts here. */}}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: data
          {{- if $postgres }}
          emptyDir: {}
          {{- else }}
          persistentVolumeClaim: {claimName: {{ include "skillgate.auditClaim" . | quote }}}
          {{- end }}
        - {name: tmp, emptyDir: {}}
