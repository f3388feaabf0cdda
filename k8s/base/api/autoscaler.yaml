apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: tokengrid-api
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: tokengrid-api
  minReplicas: 2
  maxReplicas: 20
  metrics:
    # For these pods, the share of their readers at work; see ../../monitoring/rules.yaml.
    - type: Pods
      pods:
        metric:
          name: tokengrid_busy
        target:
          type: AverageValue
          averageValue: 600m
  behavior:
    scaleUp:
      stabilizationWindowSeconds: 0
      policies:
        - {type: Percent, value: 100, periodSeconds: 15}
    scaleDown:
      stabilizationWindowSeconds: 300
      policies:
        - {type: Percent, value: 25, periodSeconds: 60}
