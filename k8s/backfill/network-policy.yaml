apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tokengrid-backfill
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: tokengrid-backfill
  # Nothing may connect to these pods. The way out stays open, as the storage can be anywhere.
  policyTypes: [Ingress]
