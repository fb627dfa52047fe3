{{- define "toolway.name" -}}
{{ .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "toolway.fullname" -}}
{{- $name := include "toolway.name" . -}}
{{- $joined := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) -}}
{{ .Values.fullnameOverride | default $joined | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "toolway.selectorLabels" -}}
app.kubernetes.io/name: {{ include "toolway.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "toolway.labels" -}}
{{ include "toolway.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{/* The start of an object's metadata. */}}
{{- define "toolway.metadata" -}}
name: {{ include "toolway.fullname" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "toolway.labels" . | nindent 2 }}
{{- end }}

{{- define "toolway.image" -}}
{{- with .Values.image -}}
{{ required "Set image.repository. No image is published: build the Dockerfile, and push it to a registry of yours." .repository }}
{{- if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end }}
{{- end }}

{{- define "toolway.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (.Values.serviceAccount.create | ternary (include "toolway.fullname" .) "default") }}
{{- end }}

{{/* Takes the root and a name under `secrets`, and gives a SecretKeySelector. */}}
{{- define "toolway.secretKeyRef" -}}
{{- $root := first . -}}
{{- $secret := get $root.Values.secrets (last .) -}}
{{- $own := empty $secret.value | ternary "" (include "toolway.fullname" $root) -}}
{{- $missing := printf "Set secrets.existingSecret to a Secret with the key %s, or secrets.%s.secretName or .value." $secret.key (last .) -}}
name: {{ coalesce $secret.secretName $own $root.Values.secrets.existingSecret | required $missing | quote }}
key: {{ $secret.key | quote }}
{{- end }}

{{- define "toolway.publicUrl" -}}
{{- if .Values.publicUrl -}}
{{ .Values.publicUrl }}
{{- else if .Values.ingress.enabled -}}
http{{ if .Values.ingress.tlsSecretName }}s{{ end }}://{{ .Values.ingress.host }}{{ .Values.basePath }}
{{- end }}
{{- end }}

{{- define "toolway.allowedHosts" -}}
{{- $service := include "toolway.fullname" . -}}
{{- $qualified := printf "%s.%s" $service .Release.Namespace -}}
{{- $own := list $service $qualified (printf "%s.svc" $qualified) (printf "%s.svc.cluster.local" $qualified) -}}
{{ concat $own (list .Values.ingress.host) .Values.allowedHosts | compact | join "," }}
{{- end }}

{{/* Refuses values with which the pods would not start, or would be killed with calls running. */}}
{{- define "toolway.check" -}}
{{- $key := .Values.secrets.secretKey.value -}}
{{- if and $key (not (regexMatch "^[0-9a-fA-F]{64}$" $key)) -}}
{{- fail "secrets.secretKey.value must be 64 hex digits; `openssl rand -hex 32` makes one." -}}
{{- end -}}
{{- if gt (len (compact (values .Values.config))) 1 -}}
{{- fail "Set only one of config.content, config.existingSecret and config.existingConfigMap." -}}
{{- end -}}
{{- $graceMs := 10000 -}}
{{- if kindIs "map" .Values.config.content -}}
{{- $settings := .Values.config.content.systemConfig | default dict -}}
{{- $graceMs = get $settings "calls.shutdownGraceMs" | default (dig "calls" "shutdownGraceMs" $graceMs $settings) -}}
{{- end -}}
{{- $needed := add .Values.shutdownDelaySeconds (div $graceMs 1000) 20 -}}
{{- if lt (int64 .Values.terminationGracePeriodSeconds) $needed -}}
{{- fail (printf "terminationGracePeriodSeconds must be at least %d: shutdownDelaySeconds, calls.shutdownGraceMs, and 20 s more." $needed) -}}
{{- end -}}
{{- end }}
