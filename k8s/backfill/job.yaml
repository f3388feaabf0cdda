apiVersion: batch/v1
kind: Job
metadata:
  name: tokengrid-backfill
spec:
  completionMode: Indexed
  completions: 1
  parallelism: 1
  # A shard resumes where it stopped. When it gives up, the others go on.
  backoffLimitPerIndex: 6
  podFailurePolicy:
    rules:
      # A drained or preempted pod uses up no try.
      - action: Ignore
        onPodConditions:
          - {type: DisruptionTarget, status: "True"}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tokengrid-backfill
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: extract
          image: tokengrid-api
          command: [tokengrid, extract]
          args:
            - --resume
            - --allow-bad-files
            - --server=tokengrid.$(NAMESPACE).svc:8001
            # Many pods at once can overload Triton until its autoscaler has added some.
            - --connect-timeout=120
            - --retry-for=900
          envFrom:
            - secretRef: {name: tokengrid-storage}
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            # Pods that open strangers' files do not borrow their node's credentials.
            - {name: AWS_EC2_METADATA_DISABLED, value: "true"}
            # The pauses double, so this outlasts an outage of about a minute.
            - {name: AWS_MAX_ATTEMPTS, value: "8"}
          resources:
            requests: {cpu: "4", memory: 6Gi}
            limits: {cpu: "4", memory: 6Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        # For the shard's lines of a list, and the index of what is done.
        - name: tmp
          emptyDir: {sizeLimit: 8Gi}
