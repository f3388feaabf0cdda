# For `promtool test rules`. `0+60x30` is 0, 60, 120 and so on, with 30 further samples.
rule_files: [rules.yaml]
evaluation_interval: 1m

tests:
  - name: a pod is as busy as its busiest step, over that step's processes, and at most 1
    interval: 5s
    input_series:
      - {series: 'tokengrid_step_seconds_sum{namespace="n", pod="a", step="network"}', values: 0+5x24}
      - {series: 'tokengrid_step_instances{namespace="n", pod="a", step="network"}', values: 2+0x24}
      - {series: 'tokengrid_step_seconds_sum{namespace="n", pod="a", step="decode"}', values: 0+3.75x24}
      - {series: 'tokengrid_step_instances{namespace="n", pod="a", step="decode"}', values: 1+0x24}
      - {series: 'tokengrid_step_seconds_sum{namespace="n", pod="b", step="network"}', values: 0+20x24}
      - {series: 'tokengrid_step_instances{namespace="n", pod="b", step="network"}', values: 2+0x24}
    promql_expr_test:
      - expr: pod:tokengrid_busy:max
        eval_time: 2m
        exp_samples:
          - {labels: 'pod:tokengrid_busy:max{namespace="n", pod="a"}', value: 0.75}
          - {labels: 'pod:tokengrid_busy:max{namespace="n", pod="b"}', value: 1}

  - name: a working service with a few refusals, bad documents and one pod down is quiet
    interval: 1m
    input_series:
      - {series: 'up{job="tokengrid", namespace="n", pod="a"}', values: 1+0x120}
      - {series: 'up{job="tokengrid", namespace="n", pod="b"}', values: 0+0x120}
      - {series: 'pod:tokengrid_busy:max{namespace="n", pod="a"}', values: 0.7+0x120}
      - {series: 'tokengrid_step_seconds_count{namespace="n", pod="a", step="admit"}', values: 0+600x120}
      - {series: 'tokengrid_step_seconds_sum{namespace="n", pod="a", step="admit"}', values: 0+1x110 0+1x9}
      - {series: 'tokengrid_request_seconds_count{namespace="n", pod="a"}', values: 0+600x120}
      - {series: 'tokengrid_request_seconds_bucket{namespace="n", pod="a", le="0.5"}', values: 0+597x120}
      - {series: 'tokengrid_request_seconds_bucket{namespace="n", pod="a", le="+Inf"}', values: 0+600x120}
      - {series: 'tokengrid_refused_requests_total{namespace="n", pod="a", cause="overloaded"}', values: 0+3x120}
      - {series: 'tokengrid_refused_requests_total{namespace="n", pod="a", cause="internal"}', values: 0+3x120}
      - {series: 'tokengrid_refused_requests_total{namespace="n", pod="a", cause="draining"}', values: 0+60x120}
      - {series: 'tokengrid_documents_total{namespace="n", model="m"}', values: 0+600x120}
      - {series: 'tokengrid_document_errors_total{namespace="n", model="m", cause="invalid_json"}', values: 0+6x120}
      - {series: 'tokengrid_needs_review_total{namespace="n", model="m"}', values: 0+120x60 7350+150x59}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 2h, exp_samples: []}

  - name: no server was ever found
    alert_rule_test:
      - {alertname: TokengridDown, eval_time: 4m}
      - alertname: TokengridDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, job: tokengrid}
            exp_annotations: {summary: No Tokengrid server answers Prometheus.}

  - name: every server of one namespace is down
    interval: 1m
    input_series:
      - {series: 'up{job="tokengrid", namespace="n"}', values: 0+0x10}
      - {series: 'up{job="tokengrid", namespace="other"}', values: 1+0x10}
    alert_rule_test:
      - alertname: TokengridDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: "n"}
            exp_annotations: {summary: No Tokengrid server answers Prometheus.}

  - name: pod a hangs and restarts, b is idle, and c refuses all that it gets
    interval: 1m
    input_series:
      - {series: 'tokengrid_step_seconds_count{namespace="n", pod="a", step="admit"}', values: 0+10x20}
      - {series: 'tokengrid_step_seconds_sum{namespace="n", pod="a", step="admit"}', values: 1+1x3 0+1x3 0+1x3 0+1x8}
      - {series: 'tokengrid_request_seconds_count{namespace="n", pod="a"}', values: 5+0x20}
      - {series: 'tokengrid_step_seconds_count{namespace="n", pod="b", step="admit"}', values: 5+0x20}
      - {series: 'tokengrid_step_seconds_count{namespace="n", pod="c", step="admit"}', values: 0+10x20}
      - {series: 'tokengrid_refused_requests_total{namespace="n", pod="c", cause="limit_exceeded"}', values: 0+10x20}
    alert_rule_test:
      - alertname: TokengridStalled
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: "n", pod: a}
            exp_annotations: {summary: a takes requests and answers none.}
      - {alertname: TokengridRestarting, eval_time: 10m}
      - alertname: TokengridRestarting
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n", pod: a}
            exp_annotations: {summary: Triton in a restarted 3 times in 30 minutes.}

  - name: latency is taken over the requests of all pods
    interval: 1m
    input_series:
      - {series: 'tokengrid_request_seconds_bucket{namespace="n", pod="a", le="1.5"}', values: 0+98x20}
      - {series: 'tokengrid_request_seconds_bucket{namespace="n", pod="a", le="2.5"}', values: 0+98x20}
      - {series: 'tokengrid_request_seconds_bucket{namespace="n", pod="a", le="+Inf"}', values: 0+98x20}
      - {series: 'tokengrid_request_seconds_bucket{namespace="n", pod="b", le="1.5"}', values: 0+0x20}
      - {series: 'tokengrid_request_seconds_bucket{namespace="n", pod="b", le="2.5"}', values: 0+2x20}
      - {series: 'tokengrid_request_seconds_bucket{namespace="n", pod="b", le="+Inf"}', values: 0+2x20}
    alert_rule_test:
      - {alertname: TokengridSlow, eval_time: 9m}
      - alertname: TokengridSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n"}
            exp_annotations: {summary: The p99 of requests is 2s.}

  - name: saturation, refusals and failures
    interval: 1m
    input_series:
      - {series: 'pod:tokengrid_busy:max{namespace="n", pod="a"}', values: 1+0x20}
      - {series: 'pod:tokengrid_busy:max{namespace="n", pod="b"}', values: 0.8+0x20}
      - {series: 'tokengrid_request_seconds_count{namespace="n"}', values: 0+85x20}
      - {series: 'tokengrid_refused_requests_total{namespace="n", cause="overloaded"}', values: 0+10x20}
      - {series: 'tokengrid_refused_requests_total{namespace="n", cause="internal"}', values: 0+5x20}
      - {series: 'tokengrid_documents_total{namespace="n", model="m"}', values: 0+100x20}
      - {series: 'tokengrid_document_errors_total{namespace="n", model="m", cause="invalid_json"}', values: 0+4x20}
      - {series: 'tokengrid_document_errors_total{namespace="n", model="m", cause="internal"}', values: 0+0x20}
    alert_rule_test:
      - alertname: TokengridSaturated
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n"}
            exp_annotations: {summary: "The busiest step is 90% busy, and scaling has not helped."}
      - alertname: TokengridOverloaded
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: "n"}
            exp_annotations: {summary: 10% of requests are refused for overload.}
      - alertname: TokengridRequestsFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: "n"}
            exp_annotations: {summary: 5% of requests fail inside the server.}
      - alertname: TokengridDocumentsFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n", cause: invalid_json}
            exp_annotations: {summary: 4% of documents fail with invalid_json.}

  - name: a new model is held against the old one, unless it has seen too few documents
    interval: 1m
    input_series:
      - {series: 'tokengrid_documents_total{namespace="n", model="old"}', values: 0+100x60}
      - {series: 'tokengrid_document_errors_total{namespace="n", model="old", cause="internal"}', values: 0+0x60}
      - {series: 'tokengrid_needs_review_total{namespace="n", model="old"}', values: 0+20x60}
      - {series: 'tokengrid_documents_total{namespace="n", model="new"}', values: _x70 0+100x50}
      - {series: 'tokengrid_document_errors_total{namespace="n", model="new", cause="internal"}', values: _x70 0+0x50}
      - {series: 'tokengrid_needs_review_total{namespace="n", model="new"}', values: _x70 0+50x50}
      - {series: 'tokengrid_documents_total{namespace="n", model="rare"}', values: _x70 0+2x50}
      - {series: 'tokengrid_document_errors_total{namespace="n", model="rare", cause="internal"}', values: _x70 0+0x50}
      - {series: 'tokengrid_needs_review_total{namespace="n", model="rare"}', values: _x70 0+2x50}
    alert_rule_test:
      - alertname: TokengridReviewRateDrift
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n", model: new}
            exp_annotations:
              summary: With model new, the share that needs review has moved by 30% of all results.

  - name: a working API is quiet, with a pod down, slow scans, bad files and callers without keys
    interval: 1m
    input_series:
      - {series: 'up{job="tokengrid", namespace="n", pod="t"}', values: 1+0x30}
      - {series: 'up{job="tokengrid-api", namespace="n", pod="a"}', values: 1+0x30}
      - {series: 'up{job="tokengrid-api", namespace="n", pod="b"}', values: 0+0x30}
      - {series: 'tokengrid_api_ready{namespace="n", pod="a"}', values: 1+0x30}
      - {series: 'pod:tokengrid_busy:max{namespace="n", pod="a", component="api"}', values: 0.7+0x30}
      - {series: 'tokengrid_api_request_seconds_bucket{namespace="n", lane="text", le="0.25"}', values: 0+590x30}
      - {series: 'tokengrid_api_request_seconds_bucket{namespace="n", lane="text", le="+Inf"}', values: 0+600x30}
      - {series: 'tokengrid_api_request_seconds_bucket{namespace="n", lane="scan", le="30"}', values: 0+60x30}
      - {series: 'tokengrid_api_request_seconds_bucket{namespace="n", lane="scan", le="+Inf"}', values: 0+60x30}
      - {series: 'tokengrid_api_requests_total{namespace="n", status="200"}', values: 0+660x30}
      - {series: 'tokengrid_api_refused_requests_total{namespace="n", cause="overloaded"}', values: 0+3x30}
      - {series: 'tokengrid_api_refused_requests_total{namespace="n", cause="unauthorized"}', values: 0+900x30}
      - {series: 'tokengrid_api_results_total{namespace="n"}', values: 0+600x30}
      - {series: 'tokengrid_api_file_errors_total{namespace="n", cause="encrypted_pdf"}', values: 0+60x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 30m, exp_samples: []}

  - name: one API cannot be scraped, and another has no Triton
    interval: 1m
    input_series:
      - {series: 'up{job="tokengrid-api", namespace="gone"}', values: 0+0x10}
      - {series: 'up{job="tokengrid-api", namespace="alone"}', values: 1+0x10}
      - {series: 'tokengrid_api_ready{namespace="alone"}', values: 0+0x10}
    alert_rule_test:
      - alertname: TokengridApiDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: gone}
            exp_annotations: {summary: No pod of the API is ready.}
          - exp_labels: {severity: critical, namespace: alone}
            exp_annotations: {summary: No pod of the API is ready.}

  - name: full readers are the API's alert and not Triton's
    interval: 5s
    input_series:
      - {series: 'tokengrid_api_busy_seconds_total{namespace="n", pod="a"}', values: 0+4.5x260}
    alert_rule_test:
      - {alertname: TokengridSaturated, eval_time: 20m}
      - alertname: TokengridApiSaturated
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n"}
            exp_annotations: {summary: "The readers are 90% busy, and scaling has not helped."}

  - name: the API is slow, refuses calls among many without a key, and loses readers
    interval: 1m
    input_series:
      - {series: 'tokengrid_api_request_seconds_bucket{namespace="n", lane="text", le="1"}', values: 0+0x20}
      - {series: 'tokengrid_api_request_seconds_bucket{namespace="n", lane="text", le="5"}', values: 0+90x20}
      - {series: 'tokengrid_api_request_seconds_bucket{namespace="n", lane="text", le="+Inf"}', values: 0+90x20}
      - {series: 'tokengrid_api_requests_total{namespace="n", status="200"}', values: 0+90x20}
      - {series: 'tokengrid_api_requests_total{namespace="n", status="503"}', values: 0+10x20}
      - {series: 'tokengrid_api_requests_total{namespace="n", status="401"}', values: 0+9000x20}
      - {series: 'tokengrid_api_refused_requests_total{namespace="n", cause="overloaded"}', values: 0+10x20}
      - {series: 'tokengrid_api_results_total{namespace="n"}', values: 0+95x20}
      - {series: 'tokengrid_api_file_errors_total{namespace="n", cause="reader_crashed"}', values: 0+5x20}
    alert_rule_test:
      - alertname: TokengridApiSlow
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n", lane: text}
            exp_annotations: {summary: The p95 of calls without scans is 4.8s.}
      - alertname: TokengridApiRefusing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: "n", cause: overloaded}
            exp_annotations: {summary: 10% of calls are refused as overloaded.}
      - alertname: TokengridApiFilesFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n", cause: reader_crashed}
            exp_annotations: {summary: 5% of files fail with reader_crashed.}
