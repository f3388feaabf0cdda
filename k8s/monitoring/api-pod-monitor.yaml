apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: tokengrid-api
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: tokengrid-api
  podMetricsEndpoints:
    - port: metrics
      interval: 5s  # the autoscaler looks at the last 30 s
