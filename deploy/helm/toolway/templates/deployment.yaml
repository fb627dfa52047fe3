{{- include "toolway.check" . -}}
{{- $config := .Values.config -}}
{{- $hasConfig := or $config.content $config.existingSecret $config.existingConfigMap -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "toolway.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicaCount }}
  {{- end }}
  # A pod is ready while its servers are still starting. The old one stays for that long.
  minReadySeconds: 10
  strategy:
    type: RollingUpdate
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels:
      {{- include "toolway.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "toolway.labels" . | nindent 8 }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      annotations:
        kubectl.kubernetes.io/default-container: toolway
        checksum/secrets: {{ toJson .Values.secrets | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "toolway.serviceAccount" . }}
      automountServiceAccountToken: {{ .Values.serviceAccount.automountToken }}
      # A Service named toolway would fill the hub's own TOOLWAY_* names.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
      {{- with .Values.podSecurityContext }}
      securityContext:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "initContainers" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if not .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "toolway.selectorLabels" . | nindent 14 }}
      {{- end }}
      containers:
        - name: toolway
          image: {{ include "toolway.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          ports:
            - { name: http, containerPort: 3000 }
          env:
            {{- $secrets := dict "DATABASE_URL" "databaseUrl" "TOOLWAY_SECRET_KEY" "secretKey" "ADMIN_PASSWORD" "adminPassword" }}
            {{- if or .Values.serviceMonitor.enabled .Values.secrets.metricsToken.secretName .Values.secrets.metricsToken.value }}
            {{- $_ := set $secrets "TOOLWAY_METRICS_TOKEN" "metricsToken" }}
            {{- end }}
            {{- range $variable, $name := $secrets }}
            - name: {{ $variable }}
              valueFrom:
                secretKeyRef:
                  {{- include "toolway.secretKeyRef" (list $ $name) | nindent 18 }}
            {{- end }}
            {{- /* YAML reads a bare `off` as false. */}}
            {{- $provider := kindIs "bool" .Values.embeddings.provider | ternary "off" .Values.embeddings.provider }}
            {{- $plain := dict
              "BASE_PATH" .Values.basePath
              "PUBLIC_URL" (include "toolway.publicUrl" .)
              "TRUST_PROXY" (join "," .Values.trustProxy)
              "TOOLWAY_ALLOWED_HOSTS" (include "toolway.allowedHosts" .)
              "TOOLWAY_DATABASE_CA_FILE" (and .Values.databaseCa.secretName "/etc/toolway/database/ca.crt")
              "TOOLWAY_EMBEDDINGS" $provider
              "TOOLWAY_EMBEDDING_MODEL" .Values.embeddings.model
              "TOOLWAY_MODEL_DIR" (and .Values.embeddings.existingClaim "/models")
              "TOOLWAY_SHUTDOWN_DELAY" .Values.shutdownDelaySeconds
            }}
            {{- range $variable, $value := $plain }}
            {{- with $value }}
            - { name: {{ $variable }}, value: {{ quote . }} }
            {{- end }}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with .Values.extraEnvFrom }}
          envFrom:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- range $field := list "startupProbe" "livenessProbe" "readinessProbe" "resources" "securityContext" }}
          {{- with get $.Values $field }}
          {{- dict $field . | toYaml | nindent 10 }}
          {{- end }}
          {{- end }}
          # What start-up printed when it refused is then in `kubectl describe pod`.
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
            {{- if $hasConfig }}
            # The folder, since a file mounted by subPath is never updated.
            - { name: config, mountPath: /app, readOnly: true }
            {{- end }}
            {{- if .Values.databaseCa.secretName }}
            - { name: database-ca, mountPath: /etc/toolway/database, readOnly: true }
            {{- end }}
            {{- if .Values.embeddings.existingClaim }}
            - { name: models, mountPath: /models }
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
        {{- with .Values.sidecars }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      volumes:
        - name: data
          emptyDir: { sizeLimit: {{ quote .Values.dataSizeLimit }} }
        - name: tmp
          emptyDir: {}
        {{- if $config.existingConfigMap }}
        - name: config
          configMap: { name: {{ quote $config.existingConfigMap }} }
        {{- else if $hasConfig }}
        - name: config
          secret: { secretName: {{ $config.existingSecret | default (printf "%s-config" (include "toolway.fullname" .)) | quote }} }
        {{- end }}
        {{- with .Values.databaseCa.secretName }}
        - name: database-ca
          secret:
            secretName: {{ quote . }}
            items:
              - { key: {{ quote $.Values.databaseCa.key }}, path: ca.crt }
        {{- end }}
        {{- with .Values.embeddings.existingClaim }}
        - name: models
          persistentVolumeClaim: { claimName: {{ quote . }} }
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
