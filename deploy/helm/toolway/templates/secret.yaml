{{- $data := dict }}
{{- range omit .Values.secrets "existingSecret" }}
{{- if and .value (not .secretName) }}
{{- if hasKey $data .key }}{{ fail (printf "Two of the secrets that have a value have the key %s." .key) }}{{ end }}
{{- $_ := set $data .key (b64enc .value) }}
{{- end }}
{{- end }}
{{- with $data }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "toolway.metadata" $ | nindent 2 }}
data:
  {{- toYaml . | nindent 2 }}
{{- end }}
