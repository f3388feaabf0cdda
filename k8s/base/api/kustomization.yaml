apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - network-policy.yaml
  - disruption-budget.yaml
  - autoscaler.yaml
images:
  - name: tokengrid-api
    newTag: 0.2.1
