apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
patches:
  - path: deployment.yaml
  # Appended, as a merge would put it before `copy-model`.
  - path: build-engine.yaml
    target:
      kind: Deployment
      name: tokengrid
  - path: autoscaler.yaml
    target:
      kind: HorizontalPodAutoscaler
      name: tokengrid
images:
  - name: tokengrid
    newTag: 0.2.1
