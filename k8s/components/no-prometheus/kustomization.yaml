# For a cluster without the Prometheus Operator and its adapter: two pods, no alerts, no autoscaling.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
replicas:
  - {name: tokengrid, count: 2}
patches:
  - target:
      kind: PodMonitor|PrometheusRule|HorizontalPodAutoscaler|ConfigMap
      labelSelector: app.kubernetes.io/name=tokengrid
    patch: |-
      $patch: delete
      kind: any
      metadata:
        name: any
  # The API gets two pods only if the component `api` starts it, before this one or after.
  - target: {kind: Deployment, name: tokengrid-api, annotationSelector: "!tokengrid/off"}
    patch: |-
      - {op: add, path: /spec/replicas, value: 2}
  - target: {kind: Deployment, name: tokengrid-api}
    patch: |-
      kind: Deployment
      metadata:
        name: tokengrid-api
        annotations: {tokengrid/no-autoscaler: "true"}
