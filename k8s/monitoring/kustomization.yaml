apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - pod-monitor.yaml
  - api-pod-monitor.yaml
  - rules.yaml
configMapGenerator:
  - name: tokengrid-dashboard
    files: [dashboard.json]
    options:
      disableNameSuffixHash: true
      labels:
        grafana_dashboard: "1"  # what Grafana's sidecar looks for
