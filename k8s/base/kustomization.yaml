apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - network-policy.yaml
  - disruption-budget.yaml
  - autoscaler.yaml
  - api
  - ../monitoring
labels:
  - pairs:
      app.kubernetes.io/name: tokengrid
