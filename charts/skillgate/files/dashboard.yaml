# A Grafana dashboard. The chart turns it into JSON.
uid: skillgate
title: Skillgate
schemaVersion: 39
refresh: 30s
time: {from: now-6h, to: now}
templating:
  list:
    - {name: datasource, type: datasource, query: prometheus}
    - name: namespace
      type: query
      datasource: &prometheus {type: prometheus, uid: $datasource}
      query: label_values(skillgate_registry_skills, namespace)
      refresh: 2
    - name: skill
      type: query
      datasource: *prometheus
      query: label_values(skill_invoke_total{namespace="$namespace"}, skill)
      refresh: 2
      multi: true
      includeAll: true
      allValue: .*
panels:
  - title: Skills served
    type: stat
    gridPos: {x: 0, "y": 0, w: 6, h: 4}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: short}}
    targets:
      - refId: A
        expr: max(skillgate_registry_skills{namespace="$namespace"})
  - title: Gateways able to record
    type: stat
    gridPos: {x: 6, "y": 0, w: 6, h: 4}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: short}}
    targets:
      - refId: A
        expr: sum(skillgate_audit_available{namespace="$namespace"})
  - title: Leading controllers
    type: stat
    gridPos: {x: 12, "y": 0, w: 6, h: 4}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: short}}
    targets:
      - refId: A
        expr: sum(skillgate_controller_leader{namespace="$namespace"})
  - title: Audit log
    type: stat
    gridPos: {x: 18, "y": 0, w: 6, h: 4}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: bytes}}
    targets:
      - refId: A
        expr: max(skillgate_audit_store_bytes{namespace="$namespace"})
  - title: Calls by outcome
    type: timeseries
    gridPos: {x: 0, "y": 4, w: 12, h: 8}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: reqps}}
    targets:
      - refId: A
        expr: sum by (outcome) (rate(skill_invoke_total{namespace="$namespace", skill=~"$skill"}[$__rate_interval]))
        legendFormat: "{{outcome}}"
  - title: Busiest skills
    type: timeseries
    gridPos: {x: 12, "y": 4, w: 12, h: 8}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: reqps}}
    targets:
      - refId: A
        expr: topk(10, sum by (skill) (rate(skill_invoke_total{namespace="$namespace", skill=~"$skill"}[$__rate_interval])))
        legendFormat: "{{skill}}"
  - title: Slowest skills, 95th percentile
    type: timeseries
    gridPos: {x: 0, "y": 12, w: 12, h: 8}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: s}}
    targets:
      - refId: A
        expr: topk(10, histogram_quantile(0.95, sum by (skill, le) (rate(skill_invoke_duration_seconds_bucket{namespace="$namespace", skill=~"$skill"}[$__rate_interval]))))
        legendFormat: "{{skill}}"
  - title: Contract failures
    type: timeseries
    gridPos: {x: 12, "y": 12, w: 12, h: 8}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: reqps}}
    targets:
      - refId: A
        expr: sum by (skill, outcome) (rate(skill_invoke_total{namespace="$namespace", skill=~"$skill", outcome=~"invalid_output|verification_failed"}[$__rate_interval])) > 0
        legendFormat: "{{skill}} {{outcome}}"
  - title: Calls in flight
    type: timeseries
    gridPos: {x: 0, "y": 20, w: 12, h: 8}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: short}}
    targets:
      - refId: A
        expr: topk(10, sum by (skill) (skill_in_flight{namespace="$namespace", skill=~"$skill"}))
        legendFormat: "{{skill}}"
  - title: Open breakers
    type: timeseries
    gridPos: {x: 12, "y": 20, w: 12, h: 8}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: short}}
    targets:
      - refId: A
        expr: sum by (skill) (skill_breaker_open{namespace="$namespace", skill=~"$skill"}) > 0
        legendFormat: "{{skill}}"
  - title: Free space on the audit volume
    type: timeseries
    gridPos: {x: 0, "y": 28, w: 12, h: 8}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: percentunit}}
    targets:
      - refId: A
        expr: skillgate_audit_disk_free_bytes{namespace="$namespace"} / skillgate_audit_disk_size_bytes{namespace="$namespace"}
        legendFormat: "{{pod}}"
  - title: Resources by readiness
    type: timeseries
    gridPos: {x: 12, "y": 28, w: 12, h: 8}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: short}}
    targets:
      - refId: A
        expr: max by (kind, ready) (skillgate_controller_resources{namespace="$namespace"})
        legendFormat: "{{kind}}, ready={{ready}}"
