# `spec` is a plain Prometheus rule file. docs/operations.md says what to do about each alert.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: tokengrid
spec:
  groups:
    - name: tokengrid.autoscaling
      interval: 5s
      rules:
        # A batch is counted when it ends, so a long one can lift a short window above 1.
        - record: pod_step:tokengrid_busy:ratio_rate30s
          expr: |
            clamp_max(
              sum by (namespace, pod, step) (rate(tokengrid_step_seconds_sum[30s]))
              / sum by (namespace, pod, step) (tokengrid_step_instances > 0),
            1)
        - record: pod:tokengrid_busy:max
          expr: max by (namespace, pod) (pod_step:tokengrid_busy:ratio_rate30s)
        # Under the same name, so that one rule of the adapter serves both autoscalers.
        - record: pod:tokengrid_busy:max
          expr: clamp_max(max by (namespace, pod) (rate(tokengrid_api_busy_seconds_total[30s])), 1)
          labels: {component: api}

    - name: tokengrid
      interval: 30s
      rules:
        - record: namespace:tokengrid_request_seconds:p99_5m
          expr: |
            histogram_quantile(0.99,
              sum by (namespace, le) (rate(tokengrid_request_seconds_bucket[5m])))
        - record: cause:tokengrid_refused_requests:rate5m
          expr: sum by (namespace, cause) (rate(tokengrid_refused_requests_total[5m]))
        - record: namespace:tokengrid_requests:rate5m
          expr: |
            sum by (namespace) (rate(tokengrid_request_seconds_count[5m]))
            + sum by (namespace) (cause:tokengrid_refused_requests:rate5m)
        - record: model:tokengrid_documents:rate5m
          expr: sum by (namespace, model) (rate(tokengrid_documents_total[5m]))
        - record: model_cause:tokengrid_document_errors:rate5m
          expr: sum by (namespace, model, cause) (rate(tokengrid_document_errors_total[5m]))
        - record: model:tokengrid_results:rate5m
          expr: |
            model:tokengrid_documents:rate5m
            - sum by (namespace, model) (model_cause:tokengrid_document_errors:rate5m)
        - record: model:tokengrid_needs_review:rate5m
          expr: sum by (namespace, model) (rate(tokengrid_needs_review_total[5m]))

        - alert: TokengridDown
          expr: max by (namespace) (up{job="tokengrid"}) == 0 or absent(up{job="tokengrid"})
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No Tokengrid server answers Prometheus.

        # The probes see a step that died. This sees one that hangs.
        - alert: TokengridStalled
          expr: |
            sum by (namespace, pod) (rate(tokengrid_step_seconds_count{step="admit"}[5m])) > 0
            unless sum by (namespace, pod) (rate(tokengrid_request_seconds_count[5m])) > 0
            unless sum by (namespace, pod) (rate(tokengrid_refused_requests_total[5m])) > 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.pod }} takes requests and answers none."

        # `serve` restarts Triton inside the container, so the pod's restart count stays at 0.
        - alert: TokengridRestarting
          expr: |
            max by (namespace, pod) (resets(tokengrid_step_seconds_sum{step="admit"}[30m])) >= 3
          labels: {severity: warning}
          annotations:
            summary: "Triton in {{ $labels.pod }} restarted {{ $value }} times in 30 minutes."

        - alert: TokengridSlow
          expr: namespace:tokengrid_request_seconds:p99_5m > 1
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "The p99 of requests is {{ $value | humanizeDuration }}."

        - alert: TokengridSaturated
          expr: avg by (namespace) (avg_over_time(pod:tokengrid_busy:max{component!="api"}[5m])) > 0.85
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "The busiest step is {{ $value | humanizePercentage }} busy, and scaling has not helped."

        - alert: TokengridOverloaded
          expr: |
            sum by (namespace) (cause:tokengrid_refused_requests:rate5m{cause="overloaded"})
            / namespace:tokengrid_requests:rate5m > 0.01
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: "{{ $value | humanizePercentage }} of requests are refused for overload."

        - alert: TokengridRequestsFailing
          expr: |
            sum by (namespace) (cause:tokengrid_refused_requests:rate5m{cause="internal"})
            / namespace:tokengrid_requests:rate5m > 0.01
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "{{ $value | humanizePercentage }} of requests fail inside the server."

        - alert: TokengridDocumentsFailing
          expr: |
            sum by (namespace, cause) (model_cause:tokengrid_document_errors:rate5m)
            / on (namespace) group_left sum by (namespace) (model:tokengrid_documents:rate5m) > 0.02
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $value | humanizePercentage }} of documents fail with {{ $labels.cause }}."

        # The day before is taken over all models, so that a new model is held against the old one.
        # Below 500 results an hour, ten points could be chance.
        - alert: TokengridReviewRateDrift
          expr: |
            abs(
              sum by (namespace, model) (sum_over_time(model:tokengrid_needs_review:rate5m[1h]))
              / sum by (namespace, model) (sum_over_time(model:tokengrid_results:rate5m[1h]))
              - on (namespace) group_left
              sum by (namespace) (sum_over_time(model:tokengrid_needs_review:rate5m[1d] offset 1h))
              / sum by (namespace) (sum_over_time(model:tokengrid_results:rate5m[1d] offset 1h))
            ) > 0.1
            and avg_over_time(model:tokengrid_results:rate5m[1h]) * 3600 > 500
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "With model {{ $labels.model }}, the share that needs review has moved by {{ $value | humanizePercentage }} of all results."

    - name: tokengrid.api
      interval: 30s
      rules:
        - record: lane:tokengrid_api_request_seconds:p95_5m
          expr: |
            histogram_quantile(0.95,
              sum by (namespace, lane, le) (rate(tokengrid_api_request_seconds_bucket[5m])))
        # Calls without a key are left out, so that strangers cannot dilute a share.
        - record: namespace:tokengrid_api_requests:rate5m
          expr: sum by (namespace) (rate(tokengrid_api_requests_total{status!="401"}[5m]))
        - record: cause:tokengrid_api_refused_requests:rate5m
          expr: sum by (namespace, cause) (rate(tokengrid_api_refused_requests_total[5m]))
        - record: cause:tokengrid_api_file_errors:rate5m
          expr: sum by (namespace, cause) (rate(tokengrid_api_file_errors_total[5m]))
        - record: namespace:tokengrid_api_outcomes:rate5m
          expr: |
            sum by (namespace) (rate(tokengrid_api_results_total[5m]))
            + sum by (namespace) (cause:tokengrid_api_file_errors:rate5m)

        # No `absent`, as a deployment may have its API off.
        - alert: TokengridApiDown
          expr: |
            count by (namespace) (up{job="tokengrid-api"})
            unless max by (namespace) (tokengrid_api_ready) == 1
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No pod of the API is ready.

        - alert: TokengridApiSlow
          expr: lane:tokengrid_api_request_seconds:p95_5m{lane="text"} > 1
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "The p95 of calls without scans is {{ $value | humanizeDuration }}."

        - alert: TokengridApiSaturated
          expr: avg by (namespace) (avg_over_time(pod:tokengrid_busy:max{component="api"}[5m])) > 0.85
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "The readers are {{ $value | humanizePercentage }} busy, and scaling has not helped."

        - alert: TokengridApiRefusing
          expr: |
            cause:tokengrid_api_refused_requests:rate5m{cause=~"overloaded|unavailable|internal"}
            / on (namespace) group_left namespace:tokengrid_api_requests:rate5m > 0.01
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: "{{ $value | humanizePercentage }} of calls are refused as {{ $labels.cause }}."

        # Only the causes that are not the sender's.
        - alert: TokengridApiFilesFailing
          expr: |
            cause:tokengrid_api_file_errors:rate5m{
              cause=~"reader_crashed|ocr_unavailable|unavailable|deadline_exceeded|internal"}
            / on (namespace) group_left namespace:tokengrid_api_outcomes:rate5m > 0.02
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $value | humanizePercentage }} of files fail with {{ $labels.cause }}."
