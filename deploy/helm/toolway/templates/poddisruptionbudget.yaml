{{- $most := .Values.autoscaling.enabled | ternary .Values.autoscaling.maxReplicas .Values.replicaCount }}
{{- if and .Values.podDisruptionBudget.enabled (gt (int $most) 1) }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "toolway.metadata" . | nindent 2 }}
spec:
  maxUnavailable: {{ .Values.podDisruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "toolway.selectorLabels" . | nindent 6 }}
{{- end }}
