apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tokengrid-api
spec:
  maxUnavailable: 1
  # Or a pod that never becomes ready would block its node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: tokengrid-api
