# Starts the API's pods. They need the image `tokengrid-api` and the Secret `tokengrid-api-keys`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment, name: tokengrid-api, annotationSelector: tokengrid/off}
    patch: |-
      - {op: remove, path: /spec/replicas}
      - {op: remove, path: /metadata/annotations/tokengrid~1off}
  # For when `no-prometheus` came first.
  - target: {kind: Deployment, name: tokengrid-api, annotationSelector: tokengrid/no-autoscaler}
    patch: |-
      - {op: add, path: /spec/replicas, value: 2}
