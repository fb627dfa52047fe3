{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "toolway.metadata" . | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "toolway.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: http
      path: {{ printf "%s/metrics" .Values.basePath | quote }}
      interval: {{ quote .Values.serviceMonitor.interval }}
      authorization:
        type: Bearer
        credentials:
          {{- include "toolway.secretKeyRef" (list . "metricsToken") | nindent 10 }}
{{- end }}
