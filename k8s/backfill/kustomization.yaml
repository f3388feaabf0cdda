# `tokengrid deploy backfill` adds the inputs, the output and the number of shards.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - job.yaml
  - network-policy.yaml
labels:
  - pairs:
      app.kubernetes.io/name: tokengrid-backfill
