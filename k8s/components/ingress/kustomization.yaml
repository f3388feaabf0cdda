# Opens the API to callers outside the cluster. `tokengrid deploy --ingress-host` sets the host.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - ingress.yaml
