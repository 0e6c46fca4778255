# One image runs the controller, the gateway and sandbox skills. Build it from the Dockerfile.
image:
  repository: skillgate
  # Default: the chart's appVersion.
  tag: ""
  # A sha256:... digest, which wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
  # Names of Secrets. A namespace with sandbox skills needs its own copy of each.
  pullSecrets: []

# The namespaces whose Skills are served. Empty means all. With a list, nothing is bound cluster-wide.
watchNamespaces: []

# The address at which callers reach the gateway. Default: that of the ingress, if it is enabled.
publicUrl: ""

# trace, debug, info, warn or error.
logLevel: info

# The CRDs are upgraded with the release and kept on uninstall. Turn this off for a second install in one cluster.
crds:
  install: true

rbac:
  # Extends the built-in roles: `view` reads Skills and chains, `edit` writes them, and only `admin` writes grants.
  aggregate: true

# What skill authors may do.
skills:
  # Hosts that `endpoint` skills may call, besides Services of their own namespace: HOST[:PORT] or *.example.com.
  allowedEndpoints: []
  # Id domains that only one namespace may publish in, such as {finance: payments}.
  reservedDomains: {}
  # Lets pod templates ask for host namespaces, host paths and privileges.
  allowHostAccess: false

auth:
  # OIDC issuers to accept besides the cluster's ServiceAccounts, such as
  #   - issuer: https://login.example.com
  #     audience: skillgate       # the default
  #     jwksUri: https://...      # default: found by discovery
  #     groupsClaim: groups       # the default
  #     trustPermissions: false   # true lets a token's own permissions stand in for a grant
  issuers: []
  # Makes X-Request-Signature mandatory for every caller.
  requireSignatures: false

signing:
  # A Secret whose *.pem keys sign receipts. Without it, the controller makes `skillgate-signing` once.
  existingSecret: ""

limits:
  inputBytes: 4194304
  outputBytes: 16777216
  # How deeply JSON may nest.
  depth: 100

audit:
  # Stores the digests of inputs and outputs, never their bytes.
  digestsOnly: false
  # Removes inputs and outputs that are older than this; their records stay. 0 keeps them.
  retainPayloadDays: 0
  # Set existingSecret to keep the log in PostgreSQL, which any number of gateway replicas can share.
  postgres:
    existingSecret: ""
    # The key that holds a postgres:// URL.
    key: url
  # The volume for SQLite, which is used otherwise. It is kept on uninstall, and the next install adopts it.
  volume:
    size: 10Gi
    # Default: the cluster's default class.
    storageClass: ""
    # A claim of your own, in place of `skillgate-audit`.
    existingClaim: ""

market:
  # Hosts signed packages under /market, in the same store as the audit log.
  enabled: false

gateway:
  # More than one needs audit.postgres.
  replicas: 1
  # How long a stopping pod keeps taking calls, while Services and load balancers learn that it is going.
  preStopSeconds: 5
  # How long calls in flight then get to finish. This covers the longest timeoutMs; an idle pod stops at once.
  drainSeconds: 900
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}
  service:
    type: ClusterIP
    annotations: {}
  # Further variables, as in a Pod.
  env: []
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""

repair:
  # An OpenAI-compatible model, asked about failures that no rule explains. docs/repair.md lists what it is sent.
  model:
    name: ""
    # What comes before /chat/completions.
    url: ""
    # A Secret whose `key` is the API key.
    existingSecret: ""

controller:
  # One is elected leader, and the others stand by.
  replicas: 1
  resources:
    requests: {cpu: 50m, memory: 192Mi}
    limits: {memory: 1Gi}
  env: []
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""

# For every pod of the chart. Where the platform assigns ids, as OpenShift does, set fsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}

ingress:
  enabled: false
  host: ""
  className: ""
  annotations: {}
  # A TLS Secret for the host. Tokens travel in headers, so leave it empty only if TLS is set up elsewhere.
  tlsSecret: ""

networkPolicy:
  # Admits anyone to the gateway's public port, only the controller to its internal port, and only
  # monitoring.prometheusPeers to the metrics ports.
  enabled: true

tracing:
  # An OTLP/HTTP collector, such as http://collector.monitoring:4318.
  otlpEndpoint: ""

monitoring:
  # NetworkPolicy peers that may scrape Skillgate and the skills' pods, such as
  #   - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
  prometheusPeers: []
  # These two need the Prometheus Operator. The labels are those by which your Prometheus selects them.
  serviceMonitor:
    enabled: false
    labels: {}
    interval: 30s
  prometheusRule:
    enabled: false
    labels: {}
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}
