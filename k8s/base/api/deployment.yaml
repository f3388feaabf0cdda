apiVersion: apps/v1
kind: Deployment
metadata:
  name: tokengrid-api
  annotations:
    tokengrid/off: Needs its image and keys. Give --api-image, or add the component `api`.
spec:
  # An autoscaler leaves a Deployment at 0 alone.
  replicas: 0
  # Not Triton's name, by which its Service, policy, budget and monitor choose their pods.
  selector:
    matchLabels:
      app.kubernetes.io/name: tokengrid-api
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 0
  # The pods are not ready before Triton is, whose first start can take this long.
  progressDeadlineSeconds: 1800
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tokengrid-api
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The preStop hook and --drain-timeout, with some to spare.
      terminationGracePeriodSeconds: 75
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: tokengrid-api
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: tokengrid-api
      containers:
        - name: api
          image: tokengrid-api
          command: [tokengrid, api]
          args:
            - --host=0.0.0.0
            - --port=8080
            - --metrics-port=9090
            - --keys-file=/keys/keys
            - --server=tokengrid.$(NAMESPACE).svc:8001
            - --drain-timeout=60
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
          ports:
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          # The API takes its number of readers from the CPU limit.
          resources:
            requests: {cpu: "4", memory: 6Gi}
            limits: {cpu: "4", memory: 6Gi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 30
          # It fails while no Triton answers, and passes under overload.
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 3
            timeoutSeconds: 5
            failureThreshold: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 15
            timeoutSeconds: 10
            failureThreshold: 4
          lifecycle:
            # SIGTERM closes the port, so the pod first has to leave every node's routes.
            preStop:
              exec:
                command: [sleep, "5"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: keys, mountPath: /keys, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: keys
          secret:
            secretName: tokengrid-api-keys
            items:
              - {key: keys, path: keys}
            defaultMode: 288  # 0440
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
