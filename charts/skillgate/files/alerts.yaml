# The chart puts the release's namespace in place of NAMESPACE.
groups:
  - name: skillgate
    rules:
      - alert: SkillgateAuditUnavailable
        expr: skillgate_audit_available{namespace="NAMESPACE"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.pod }} cannot write the audit log, so it refuses every call."
          description: Check the audit volume or PostgreSQL. Service resumes by itself once the store takes writes.

      - alert: SkillgateAuditDiskFilling
        expr: |
          skillgate_audit_disk_free_bytes{namespace="NAMESPACE"}
            < 0.25 * skillgate_audit_disk_size_bytes{namespace="NAMESPACE"}
          or predict_linear(skillgate_audit_disk_free_bytes{namespace="NAMESPACE"}[6h], 4 * 86400) < 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The audit volume is three quarters full, or will be full within four days.
          description: Calls are refused when it is full. Raise audit.volume.size, or run `skillgate audit prune`.

      - alert: SkillgateAuditDiskNearlyFull
        expr: |
          skillgate_audit_disk_free_bytes{namespace="NAMESPACE"}
            < 0.1 * skillgate_audit_disk_size_bytes{namespace="NAMESPACE"}
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Less than a tenth of the audit volume is free.
          description: Calls are refused when it is full. Raise audit.volume.size, or run `skillgate audit prune`.

      - alert: SkillgateSkillErrors
        expr: |
          sum by (namespace, skill) (rate(skill_invoke_total{namespace="NAMESPACE", outcome=~"skill_failed|skill_unavailable|timeout|overloaded|internal_error"}[5m]))
            / sum by (namespace, skill) (rate(skill_invoke_total{namespace="NAMESPACE"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the calls to {{ $labels.skill }} fail."
          description: Callers' own mistakes are not counted. See the Skill's status and its latest invocations.

      - alert: SkillgateContractFailures
        expr: |
          sum by (namespace, skill) (rate(skill_invoke_total{namespace="NAMESPACE", outcome=~"invalid_output|verification_failed"}[5m]))
            / sum by (namespace, skill) (rate(skill_invoke_total{namespace="NAMESPACE"}[5m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the answers of {{ $labels.skill }} break its contract."
          description: They are withheld from callers. The audit log has each output and the check that it failed.

      - alert: SkillgateNoGateway
        expr: absent(skillgate_registry_skills{namespace="NAMESPACE"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No gateway replica answers Prometheus.
          description: Check the pods of the Deployment skillgate-gateway.

      - alert: SkillgateNoLeader
        expr: absent(skillgate_controller_leader{namespace="NAMESPACE"} == 1)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No controller is leading.
          description: Published skills still serve, but no edit takes effect, not even the removal of a grant.
