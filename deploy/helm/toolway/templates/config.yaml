{{- with .Values.config.content }}
# A Secret, since a server's `env` and `headers` often hold one.
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "toolway.fullname" $ }}-config
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "toolway.labels" $ | nindent 4 }}
data:
  mcp_settings.json: {{ kindIs "string" . | ternary . (toPrettyJson .) | b64enc | quote }}
{{- end }}
