apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tokengrid-api
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: tokengrid-api
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels:
              tokengrid-client: "true"
        # Such as an ingress controller's, which must not reach Triton: that asks for no key.
        - namespaceSelector:
            matchLabels:
              tokengrid-api-client: "true"
      ports:
        - port: http
    - from:
        - namespaceSelector: {}
      ports:
        - port: metrics
  egress:
    - to:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: tokengrid
      ports:
        - port: grpc
    # To any address, as a node's own DNS cache is no pod.
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
