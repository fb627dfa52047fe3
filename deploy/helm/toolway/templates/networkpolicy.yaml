{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "toolway.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "toolway.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress]
  {{- with .Values.networkPolicy.from }}
  ingress:
    - ports: [{ port: http }]
      from:
        {{- toYaml . | nindent 8 }}
  {{- end }}
{{- end }}
