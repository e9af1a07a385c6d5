# Prometheus alert rules for `retag proxy --metrics-listen`. Add this file to rule_files, or its groups to a PrometheusRule.
groups:
  - name: retag-proxy
    rules:
      - alert: RetagProxyDown
        expr: up == 0 and on (job, instance) last_over_time(retag_proxy_ready[1h])
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The proxy at {{ $labels.instance }} does not answer."
          description: Applications that have no other proxy cannot reach Redis. Start it again.
      - alert: RetagProxyNotReady
        expr: retag_proxy_ready == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The proxy at {{ $labels.instance }} cannot serve the keys that a job moves."
          description: Its log says which node or gate it is waiting for.
      - alert: RetagCrossSlot
        expr: sum by (retag_job) (increase(retag_proxy_cross_slot_total[5m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "Applications get CROSSSLOT, because job {{ $labels.retag_job }} has parted keys that they use together."
          description: Run `retag status` for the operation, its client and the cure.
      - alert: RetagStrayWrites
        expr: max(increase(retag_proxy_stray_writes_total[10m])) > 0
        labels: {severity: critical}
        annotations:
          summary: Something writes old names directly, where the application no longer reads them.
          description: The proxies' logs name the keys. Point the writer at a proxy.
      - alert: RetagProxyInDoubt
        expr: increase(retag_proxy_in_doubt_total[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "The proxy at {{ $labels.instance }} may have used a name that was no longer live."
          description: It was frozen or cut off during a switch. Its clients got errors. Look for conflicts with `retag status`.
      - alert: RetagJournalStuck
        expr: max(retag_proxy_journal_oldest_seconds) > 60 and max(retag_proxy_journal_open) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Part of an operation across tags has not landed for over a minute.
          description: Its key is behind the others. Run `retag status`, and check that key's node.
      - alert: RetagProxyErrors
        expr: |
          sum by (instance) (rate(retag_proxy_error_replies_total{code=~"CLUSTERDOWN|TRYAGAIN|LOADING|BUSY|OOM|MISCONF|NOREPLICAS|READONLY|TOOLARGE"}[5m]))
            > 0.01 * sum by (instance) (rate(retag_proxy_commands_total[5m]))
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Over 1% of the commands at {{ $labels.instance }} fail for a reason that lies with the cluster or the proxy."
          description: See the errors by code on the dashboard.
      - alert: RetagProxySlow
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(retag_proxy_latency_seconds_bucket{kind=~"read|write"}[5m]))) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "1% of the commands at {{ $labels.instance }} take over 50 ms."
          description: If the nodes are not slow, give the proxy more CPU or --threads.
      - alert: RetagProxyDisconnects
        expr: increase(retag_proxy_disconnects_total[10m]) > 10
        labels: {severity: warning}
        annotations:
          summary: "The proxy at {{ $labels.instance }} keeps disconnecting clients."
          description: They pass one of its limits, or do not speak its protocol. A larger heap raises the limits.
