# promtool test rules monitoring/rules_test.yml
rule_files: [rules.yml]
tests:
  - name: the cloud or its ledger goes away
    interval: 1m
    input_series:
      - {series: 'up{job="boomgate-cloud"}', values: 1 0 1 0 0}
      - {series: 'boomgate_ledger_up{job="boomgate-cloud"}', values: 1 1 0 0}
    alert_rule_test:
      - {eval_time: 2m, alertname: BoomgateCloudDown}
      - eval_time: 4m
        alertname: BoomgateCloudDown
        exp_alerts:
          - exp_labels: {job: boomgate-cloud, severity: critical}
            exp_annotations: {summary: "The cloud cannot be scraped, so phone payments and its webhooks may have stopped."}
      - {eval_time: 1m, alertname: BoomgateLedgerDown}
      - eval_time: 3m
        alertname: BoomgateLedgerDown
        exp_alerts:
          - exp_labels: {job: boomgate-cloud, severity: critical}
            exp_annotations: {summary: "The ledger does not answer, so no payment can be taken."}
  - name: each of the cloud's alarms fires one alert, and a scraped gate's none
    interval: 1m
    input_series:
      - {series: 'boomgate_alarm{job="boomgate-cloud", code="notices_late", severity="critical"}', values: 1x5}
      - {series: 'boomgate_alarm{job="boomgate-cloud", code="disk", severity="critical"}', values: 1x5}
      - {series: 'boomgate_alarm{job="boomgate-cloud", code="unreachable", subject="provider/acme", severity="critical"}', values: 1x5}
      - {series: 'boomgate_alarm{job="gates", code="disk"}', values: 1x5}
      - {series: 'boomgate_alarm{job="gates", code="camera"}', values: 1x5}
    alert_rule_test:
      - eval_time: 2m
        alertname: BoomgateNoticesLate
        exp_alerts:
          - exp_labels: {job: boomgate-cloud, code: notices_late, severity: critical}
            exp_annotations: {summary: "Payment notices are late, and paid cars may be held."}
      - eval_time: 2m
        alertname: BoomgateCloudDiskLow
        exp_alerts:
          - exp_labels: {job: boomgate-cloud, code: disk, severity: critical}
            exp_annotations: {summary: "The cloud is short of disk space."}
      - eval_time: 2m
        alertname: BoomgateCloudAlarm
        exp_alerts:
          - exp_labels: {job: boomgate-cloud, code: unreachable, subject: provider/acme, severity: critical}
            exp_annotations: {summary: "The cloud has the alarm unreachable (provider/acme)."}
      - eval_time: 2m
        alertname: BoomgateCloudDown
        exp_alerts:
          - exp_labels: {job: boomgate-cloud, severity: critical}
            exp_annotations: {summary: "The cloud cannot be scraped, so phone payments and its webhooks may have stopped."}
  - name: each alarm of the fleet fires one alert
    interval: 1m
    input_series:
      - {series: 'boomgate_fleet_alarm{job="boomgate-cloud", lot="central", gate="north", code="gate_silent", severity="critical"}', values: 1x61}
      - {series: 'boomgate_fleet_alarm{job="boomgate-cloud", code="gate_silent", subject="all", severity="critical"}', values: 1x61}
      - {series: 'boomgate_fleet_alarm{job="boomgate-cloud", lot="central", gate="north", code="camera", subject="in", severity="critical"}', values: 1x61}
      - {series: 'boomgate_fleet_alarm{job="boomgate-cloud", lot="central", gate="north", code="arm", subject="out", severity="critical"}', values: 1x61}
      - {series: 'boomgate_fleet_alarm{job="boomgate-cloud", lot="central", gate="north", code="disk", severity="warning"}', values: 1x61}
      - {series: 'boomgate_fleet_alarm{job="boomgate-cloud", lot="central", gate="north", code="clock", subject="skew", severity="warning"}', values: 1x61}
      - {series: 'boomgate_fleet_alarm{job="boomgate-cloud", lot="central", code="exceptions", subject="central", severity="warning"}', values: 1x61}
      - {series: 'boomgate_fleet_alarm{job="boomgate-cloud", lot="central", gate="north", code="fire", severity="critical"}', values: 1x61}
      - {series: 'boomgate_fleet_alarm{job="boomgate-cloud", lot="central", gate="north", code="help", subject="in", severity="critical"}', values: 1x61}
    alert_rule_test:
      - eval_time: 0m
        alertname: BoomgateGateSilent
        exp_alerts:
          - exp_labels: {job: boomgate-cloud, lot: central, gate: north, code: gate_silent, severity: critical}
            exp_annotations: {summary: "Gate north of central is silent."}
          - exp_labels: {job: boomgate-cloud, code: gate_silent, subject: all, severity: critical}
            exp_annotations: {summary: "All gates are silent."}
      - {eval_time: 0m, alertname: BoomgateCameraSilent}
      - eval_time: 1m
        alertname: BoomgateCameraSilent
        exp_alerts:
          - exp_labels: {job: boomgate-cloud, lot: central, gate: north, code: camera, subject: in, severity: critical}
            exp_annotations: {summary: "The camera in lane in of gate north is silent or missing."}
      - eval_time: 0m
        alertname: BoomgateArmStuck
        exp_alerts:
          - exp_labels: {job: boomgate-cloud, lot: central, gate: north, code: arm, subject: out, severity: critical}
            exp_annotations: {summary: "An arm of gate north may not open (arm: out)."}
      - eval_time: 0m
        alertname: BoomgateGateDisk
        exp_alerts:
          - exp_labels: {job: boomgate-cloud, lot: central, gate: north, code: disk, severity: warning}
            exp_annotations: {summary: "The disk of gate north is filling or failing."}
      - eval_time: 0m
        alertname: BoomgateGateClock
        exp_alerts:
          - exp_labels: {job: boomgate-cloud, lot: central, gate: north, code: clock, subject: skew, severity: warning}
            exp_annotations: {summary: "The clock of gate north needs attention (skew)."}
      - {eval_time: 59m, alertname: BoomgatePaymentExceptions}
      - eval_time: 60m
        alertname: BoomgatePaymentExceptions
        exp_alerts:
          - exp_labels: {job: boomgate-cloud, lot: central, code: exceptions, subject: central, severity: warning}
            exp_annotations: {summary: "Payments at central have needed a person for an hour."}
      - eval_time: 0m
        alertname: BoomgateFire
        exp_alerts:
          - exp_labels: {job: boomgate-cloud, lot: central, gate: north, code: fire, severity: critical}
            exp_annotations: {summary: "The fire input of gate north is on."}
      - {eval_time: 4m, alertname: BoomgateGateAlarm}
      - eval_time: 5m
        alertname: BoomgateGateAlarm
        exp_alerts:
          - exp_labels: {job: boomgate-cloud, lot: central, gate: north, code: help, subject: in, severity: critical}
            exp_annotations: {summary: "Gate north has had the alarm help for 5 minutes."}
  - name: a restart of the cloud does not resolve an alert
    interval: 1m
    input_series:
      - {series: 'boomgate_fleet_alarm{job="boomgate-cloud", lot="central", gate="north", code="gate_silent", severity="critical"}', values: 1 stale 1 stale}
    alert_rule_test:
      - eval_time: 1m
        alertname: BoomgateGateSilent
        exp_alerts:
          - exp_labels: {job: boomgate-cloud, lot: central, gate: north, code: gate_silent, severity: critical}
            exp_annotations: {summary: "Gate north of central is silent."}
      - {eval_time: 6m, alertname: BoomgateGateSilent}
  - name: a backlog that drains is no trouble
    interval: 1m
    input_series:
      - {series: 'boomgate_gate_unsent_facts{gate="north"}', values: 500+1x20}
      - {series: 'boomgate_gate_unsent_facts{gate="south"}', values: 9000-100x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: BoomgateBacklogStuck
        exp_alerts:
          - exp_labels: {gate: north, severity: warning}
            exp_annotations: {summary: "Gate north is online, but its backlog is not shrinking."}
  - name: paid flags turn slow
    interval: 1m
    input_series:
      - {series: 'boomgate_notice_to_flag_seconds_bucket{le="3"}', values: 0+100x10 1050+50x15}
      - {series: 'boomgate_notice_to_flag_seconds_bucket{le="10"}', values: 0+100x26}
      - {series: 'boomgate_notice_to_flag_seconds_bucket{le="+Inf"}', values: 0+100x26}
    alert_rule_test:
      - {eval_time: 10m, alertname: BoomgateFlagsSlow}
      - eval_time: 20m
        alertname: BoomgateFlagsSlow
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "One payment in twenty takes over 3 s to reach its gate."}
