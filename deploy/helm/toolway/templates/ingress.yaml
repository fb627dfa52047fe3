{{- if .Values.ingress.enabled }}
{{- $host := required "Set ingress.host. The hub answers only to host names that it knows." .Values.ingress.host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "toolway.metadata" . | nindent 2 }}
  {{- with .Values.ingress.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecretName }}
  tls:
    - { secretName: {{ quote . }}, hosts: [{{ quote $host }}] }
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: {{ .Values.basePath | default "/" | quote }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "toolway.fullname" . }}
                port: { name: http }
{{- end }}
