# Turns on every object and option of the chart that can be on together.
image: { repository: registry.example.com/toolway }
imagePullSecrets: [{ name: registry }]
secrets:
  existingSecret: toolway-secrets
  databaseUrl: { secretName: database-app, key: uri }
  metricsToken: { value: a-token-for-metrics }
databaseCa: { secretName: database-ca }
config:
  content:
    mcpServers:
      wiki: { url: https://wiki.example.com/mcp, headers: { Authorization: 'Bearer ${WIKI_TOKEN}' } }
basePath: /hub
trustProxy: [10.0.0.0/8, loopback]
allowedHosts: [hub.internal]
embeddings: { provider: off, model: acme/tiny, existingClaim: models }
extraEnv: [{ name: TOOLWAY_LOG_LEVEL, value: debug }]
extraEnvFrom: [{ secretRef: { name: tokens } }]
extraVolumes: [{ name: files, emptyDir: {} }]
extraVolumeMounts: [{ name: files, mountPath: /files }]
ingress: { enabled: true, className: nginx, host: hub.example.com, tlsSecretName: hub-tls }
serviceMonitor: { enabled: true, labels: { release: prometheus } }
autoscaling: { enabled: true }
networkPolicy:
  enabled: true
  from: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: ingress-nginx } } }]
podLabels: { team: platform }
podAnnotations: { note: text }
nodeSelector: { kubernetes.io/os: linux }
tolerations: [{ key: dedicated, operator: Exists }]
