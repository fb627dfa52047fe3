# Alerting rules for Prometheus. The replicas of one hub share `job`, and on Kubernetes `namespace`.
groups:
  - name: toolway-replicas
    rules:
      - alert: ToolwayAbsent
        expr: absent(toolway_info)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No replica of Toolway is scraped
          description: Check that the hub runs, and that the scraper has its metrics token.

      - alert: ToolwayReplicaDown
        expr: up{job=~".*toolway.*"} == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} does not answer scrapes'
          description: The targets page of Prometheus has the cause.

      - alert: ToolwaySaturated
        expr: rate(toolway_event_loop_busy_seconds_total[5m]) > 0.8
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} is busy {{ $value | humanizePercentage }} of the time'
          description: A replica relays calls on one thread, so more cores do not help it. Add a replica.

      - alert: ToolwaySessionsRefused
        expr: increase(toolway_http_errors_total{surface="mcp", code="too_many_sessions"}[10m]) > 0
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} turns new sessions away'
          description: Raise the setting limits.sessions, or add a replica.

      - alert: ToolwayLogsErrors
        expr: increase(toolway_log_lines_total{level="error"}[10m]) > 0
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} has logged an error'
          description: Read the log of that replica.

      - alert: ToolwaySpansLost
        expr: increase(toolway_spans_total{result="failed"}[5m]) > 0
        for: 15m
        labels: { severity: info }
        annotations:
          summary: '{{ $labels.instance }} cannot export spans'
          description: Its log has the cause. Calls are not affected.

  - name: toolway-database
    rules:
      - alert: ToolwayDatabaseDown
        expr: toolway_database_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} cannot reach the database'
          description: Calls go on, writes are refused, and rows of the call log wait in memory.

      - alert: ToolwayCallLogFilling
        expr: toolway_call_log_buffered_rows / toolway_call_log_capacity_rows > 0.5
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: 'The call log buffer of {{ $labels.instance }} is {{ $value | humanizePercentage }} full'
          description: The database is down or slow. A restart of the replica would lose these rows.

      - alert: ToolwayCallsUnrecorded
        expr: increase(toolway_call_log_dropped_rows_total[10m]) > 0
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} has dropped rows of the call log'
          description: Its buffer was full, since the database is down or slow.

  - name: toolway-configuration
    rules:
      - alert: ToolwayReplicasDisagree
        expr: max by (job, namespace) (toolway_config_revision) > min by (job, namespace) (toolway_config_revision)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'The replicas of {{ $labels.job }} run different configurations'
          description: The one with the lower revision may still accept a revoked key. Check its way to the database.

      - alert: ToolwayConfigFileFaulty
        expr: toolway_config_file_problems > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'The config file of {{ $labels.instance }} is not wholly in force'
          description: '`toolway config check` lists its faults.'

      - alert: ToolwayEmbeddingsFailing
        expr: toolway_index_state{state="failing"} == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} searches by words alone'
          description: '`toolway status` has the cause.'

  - name: toolway-servers
    rules:
      - alert: ToolwayServerDown
        expr: max by (job, namespace, server) (toolway_server_up) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'The server {{ $labels.server }} is up on no replica'
          description: Its page in the console has the cause and a remedy.

      - alert: ToolwayInstanceDown
        expr: toolway_instance_down == 1 and on (job, namespace, server) toolway_server_up == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'Instance {{ $labels.instance_id }} of {{ $labels.server }} is down on {{ $labels.instance }}'
          description: Another instance or replica still runs the server. Calls that need this one fail.

      - alert: ToolwayInstanceRestarting
        expr: increase(toolway_instance_restarts_total[15m]) > 5
        labels: { severity: warning }
        annotations:
          summary: 'Instance {{ $labels.instance_id }} of {{ $labels.server }} keeps restarting on {{ $labels.instance }}'
          description: Its log in the console has what it printed last.

      # A tool's own errors, refusals and limits are the caller's affair. One failure on a quiet server is no alert.
      - alert: ToolwayCallsFailing
        expr: |
          sum by (job, namespace, server) (increase(toolway_calls_total{server!="", outcome=~"error|timeout|unavailable"}[5m])) > 5
          and
          sum by (job, namespace, server) (rate(toolway_calls_total{outcome=~"error|timeout|unavailable"}[5m]))
            / sum by (job, namespace, server) (rate(toolway_calls_total[5m])) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'Over a tenth of the calls to {{ $labels.server }} fail'
          description: The call log has each of them.
