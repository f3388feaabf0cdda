# Mutual TLS for gRPC, from the Secret `tokengrid-tls`. It also closes inference over HTTP.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target:
      kind: Deployment
      name: tokengrid
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --tls-cert=/tls/tls.crt}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --tls-key=/tls/tls.key}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --tls-client-ca=/tls/ca.crt}
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: {name: tls, mountPath: /tls, readOnly: true}
      - op: add
        path: /spec/template/spec/volumes/-
        value: {name: tls, secret: {secretName: tokengrid-tls, defaultMode: 288}}  # 0440
  # The API and a back-fill show Triton the certificate in the Secret `tokengrid-api-tls`.
  - target:
      kind: Deployment|Job
      name: tokengrid-api|tokengrid-backfill
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --tls-cert=/tls/tls.crt}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --tls-key=/tls/tls.key}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --tls-ca=/tls/ca.crt}
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: {name: tls, mountPath: /tls, readOnly: true}
      - op: add
        path: /spec/template/spec/volumes/-
        value: {name: tls, secret: {secretName: tokengrid-api-tls, defaultMode: 288}}
  # The API serves HTTPS with it too, or files would still cross the cluster in the clear.
  - target:
      kind: Deployment
      name: tokengrid-api
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --https-cert=/tls/tls.crt}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --https-key=/tls/tls.key}
      - {op: add, path: /spec/template/spec/containers/0/startupProbe/httpGet/scheme, value: HTTPS}
      - {op: add, path: /spec/template/spec/containers/0/readinessProbe/httpGet/scheme, value: HTTPS}
      - {op: add, path: /spec/template/spec/containers/0/livenessProbe/httpGet/scheme, value: HTTPS}
  - target:
      kind: Service
      name: tokengrid-api
    patch: |-
      - {op: replace, path: /spec/ports/0/appProtocol, value: https}
  # So list the component `ingress` before this one.
  - target:
      kind: Ingress
      name: tokengrid-api
    patch: |-
      - {op: add, path: /metadata/annotations/nginx.ingress.kubernetes.io~1backend-protocol, value: HTTPS}
