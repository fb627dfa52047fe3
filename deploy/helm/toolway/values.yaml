image:
  # Required. No image is published: build the Dockerfile, and push it to a registry of yours.
  repository: ''
  # The chart's appVersion by default. A digest (sha256:…) beats it.
  tag: ''
  digest: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Each replica runs its own copy of every stdio server. None needs session affinity.
replicaCount: 2

# Each comes from `key` of the Secret that its `secretName` names, else from its `value`, else from `existingSecret`.
secrets:
  existingSecret: ''
  # Required: postgres://user:password@host:5432/database, with the extension `vector`.
  databaseUrl: { secretName: '', key: DATABASE_URL, value: '' }
  # Required: 64 hex digits. The database cannot be opened without it, so keep a copy outside the cluster.
  secretKey: { secretName: '', key: TOOLWAY_SECRET_KEY, value: '' }
  # Required, since a generated one would be printed into a pod's log. It counts at the first start only.
  adminPassword: { secretName: '', key: ADMIN_PASSWORD, value: '' }
  # Required with the ServiceMonitor. It opens /metrics and nothing else.
  metricsToken: { secretName: '', key: TOOLWAY_METRICS_TOKEN, value: '' }

# A Secret with the CA of the database's certificate. The certificate and its host name are then checked.
databaseCa: { secretName: '', key: ca.crt }

# mcp_settings.json: one of these three, or none. A change is applied without a restart.
config:
  # Its content, as YAML or as text (--set-file config.content=mcp_settings.json). It is kept in a Secret.
  content: null
  # These have the key mcp_settings.json.
  existingSecret: ''
  existingConfigMap: ''

# The address that users see. By default that of the ingress.
publicUrl: ''
# A prefix for every route, such as /hub. The ingress passes it on as it is.
basePath: ''
# The addresses of the ingress controller, such as the pod network's CIDR range. Their forwarded headers count.
trustProxy: []
# Host names besides those of publicUrl, the ingress and the Service.
allowedHosts: []

embeddings:
  # local, openai or off. Empty leaves it to the settings.
  provider: ''
  # The local model: a name on Hugging Face, or a folder.
  model: ''
  # A PersistentVolumeClaim for downloaded models, ReadWriteMany if pods run on several nodes.
  # Without one, each new pod downloads the model.
  existingClaim: ''

# How long a pod that is to stop goes on serving, so that the ingress hears of it first.
shutdownDelaySeconds: 10
# At least that delay, the setting calls.shutdownGraceMs (10 s), and 20 s to end the servers and write the call log.
terminationGracePeriodSeconds: 45

# More variables, in a container's own form. ${NAME} in the config file refers to them.
extraEnv: []
extraEnvFrom: []
extraVolumes: []
extraVolumeMounts: []
initContainers: []
sidecars: []

# Of /data, with the caches of npx and uvx, and the model. Nothing in it has to outlast a pod.
dataSizeLimit: 10Gi

service:
  type: ClusterIP
  port: 80
  annotations: {}

ingress:
  enabled: false
  className: ''
  host: ''
  # The Secret with the host's certificate.
  tlsSecretName: ''
  # Replies are streams that may be quiet for long. Another controller than ingress-nginx needs the like of these.
  annotations:
    nginx.ingress.kubernetes.io/proxy-buffering: 'off'
    nginx.ingress.kubernetes.io/proxy-request-buffering: 'off'
    nginx.ingress.kubernetes.io/proxy-read-timeout: '3600'
    nginx.ingress.kubernetes.io/proxy-send-timeout: '3600'
    nginx.ingress.kubernetes.io/proxy-body-size: 16m

# For the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

# Left out while there is one replica, where it would only get in the way of a node's drain.
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 6
  targetCPUUtilizationPercentage: 70

# Admits to the hub's port only these peers, in a NetworkPolicy's own form. With none, nothing is admitted.
networkPolicy:
  enabled: false
  from: []

# The stdio servers count towards these.
resources:
  requests: { cpu: 500m, memory: 1Gi }
  limits: { memory: 4Gi }

# Ten minutes, for a replica that waits while another migrates the database.
startupProbe:
  httpGet: { path: /health, port: http }
  periodSeconds: 2
  failureThreshold: 300
livenessProbe:
  httpGet: { path: /health, port: http }
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: { path: /health/ready, port: http }
  periodSeconds: 5
  timeoutSeconds: 5
  failureThreshold: 2

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }

serviceAccount:
  create: true
  name: ''
  annotations: {}
  # The hub never calls the cluster, and each of its servers could read the token.
  automountToken: false

podLabels: {}
podAnnotations: {}
priorityClassName: ''
nodeSelector: {}
tolerations: []
affinity: {}
# By default, replicas prefer different nodes.
topologySpreadConstraints: []

nameOverride: ''
fullnameOverride: ''
