# Prometheus rules for a Boomgate cloud. docs/alerts.md says how to use them.
# The limits for silence, clocks, disks and notices are settings of the cloud and the gates, so none is repeated here.
groups:
  - name: boomgate-cloud
    rules:
      - alert: BoomgateCloudDown
        expr: up{job="boomgate-cloud"} == 0 or absent(up{job="boomgate-cloud"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The cloud cannot be scraped, so phone payments and its webhooks may have stopped.
      - alert: BoomgateLedgerDown
        expr: boomgate_ledger_up == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: The ledger does not answer, so no payment can be taken.
      - alert: BoomgateNoticesLate
        expr: boomgate_alarm{job="boomgate-cloud", code="notices_late"}
        keep_firing_for: 2m
        annotations:
          summary: Payment notices are late, and paid cars may be held.
      - alert: BoomgateCloudDiskLow
        expr: boomgate_alarm{job="boomgate-cloud", code="disk"}
        keep_firing_for: 2m
        annotations:
          summary: The cloud is short of disk space.
      - alert: BoomgateCloudAlarm
        expr: boomgate_alarm{job="boomgate-cloud", code!~"notices_late|disk|store"}
        for: 30s
        keep_firing_for: 2m
        annotations:
          summary: "The cloud has the alarm {{ $labels.code }}{{ with $labels.subject }} ({{ . }}){{ end }}."
      - alert: BoomgateFlagsSlow
        expr: histogram_quantile(0.95, sum by (le) (rate(boomgate_notice_to_flag_seconds_bucket[5m]))) > 3
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: One payment in twenty takes over 3 s to reach its gate.

  # The cloud reports these for every gate, so no gate need be scraped.
  - name: boomgate-fleet
    rules:
      - alert: BoomgateGateSilent
        expr: boomgate_fleet_alarm{code="gate_silent"}
        keep_firing_for: 2m
        annotations:
          summary: "{{ if $labels.gate }}Gate {{ $labels.gate }} of {{ $labels.lot }} is{{ else }}All gates are{{ end }} silent."
      - alert: BoomgateCameraSilent
        expr: boomgate_fleet_alarm{code="camera"}
        for: 1m
        keep_firing_for: 2m
        annotations:
          summary: "The camera in lane {{ $labels.subject }} of gate {{ $labels.gate }} is silent or missing."
      - alert: BoomgateArmStuck
        expr: boomgate_fleet_alarm{code=~"arm|pulse|board"}
        keep_firing_for: 2m
        annotations:
          summary: "An arm of gate {{ $labels.gate }} may not open ({{ $labels.code }}: {{ $labels.subject }})."
      - alert: BoomgateGateDisk
        expr: boomgate_fleet_alarm{code=~"disk|store"}
        keep_firing_for: 2m
        annotations:
          summary: "The disk of gate {{ $labels.gate }} is filling or failing."
      - alert: BoomgateGateClock
        expr: boomgate_fleet_alarm{code="clock"}
        keep_firing_for: 2m
        annotations:
          summary: "The clock of gate {{ $labels.gate }} needs attention ({{ $labels.subject }})."
      - alert: BoomgatePaymentExceptions
        expr: boomgate_fleet_alarm{code="exceptions"}
        for: 1h
        keep_firing_for: 2m
        annotations:
          summary: "Payments {{ with $labels.lot }}at {{ . }}{{ else }}of unknown orders{{ end }} have needed a person for an hour."
      - alert: BoomgateFire
        expr: boomgate_fleet_alarm{code="fire"}
        annotations:
          summary: "The fire input of gate {{ $labels.gate }} is on."
      - alert: BoomgateGateAlarm
        expr: boomgate_fleet_alarm{code!~"gate_silent|camera|arm|pulse|board|disk|store|clock|exceptions|fire"}
        for: 5m
        keep_firing_for: 2m
        annotations:
          summary: "Gate {{ $labels.gate }} has had the alarm {{ $labels.code }} for 5 minutes."
      - alert: BoomgateBacklogStuck
        expr: boomgate_gate_unsent_facts > 100 and delta(boomgate_gate_unsent_facts[10m]) >= 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Gate {{ $labels.gate }} is online, but its backlog is not shrinking."
