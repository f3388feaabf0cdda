apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: tokengrid-api
  labels:
    app.kubernetes.io/name: tokengrid
  # Any other controller needs the same: 64 MiB, no upload on its disk, and time for long scans.
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: 64m
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "300"
spec:
  tls:
    - hosts: [tokengrid.example.com]
      secretName: tokengrid-ingress-tls
  rules:
    - host: tokengrid.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: tokengrid-api
                port: {name: api}
