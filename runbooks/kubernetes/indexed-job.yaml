# The bulk copy in three shards that share one rate limit. When it completes, job.yaml verifies and switches.
# Keep completions and --shard equal. Needs the ConfigMap and the Secret of docs/operating.md.
apiVersion: batch/v1
kind: Job
metadata:
  name: retag-copy
spec:
  completionMode: Indexed # Sets JOB_COMPLETION_INDEX, which picks each pod's shard.
  completions: 3
  parallelism: 3
  backoffLimit: 6
  activeDeadlineSeconds: 86400
  podFailurePolicy:
    rules:
      # Bad usage, a refusal or conflicts: another try would end the same way.
      - action: FailJob
        onExitCodes: {containerName: retag, operator: In, values: [2, 3, 4]}
      # Unfinished: try again, without counting against backoffLimit.
      - action: Ignore
        onExitCodes: {containerName: retag, operator: In, values: [75]}
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
  template:
    metadata:
      labels: {app.kubernetes.io/name: retag}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false # A Service's variables could be taken for RETAG_ options.
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: retag
          image: retag:0.3.0 # Built from ../Dockerfile, and pushed to your registry.
          args: [run, /etc/retag/plan.yaml, --shard, "3", --keys-per-second, "30000"]
          env:
            - {name: RETAG_URL, value: "redis://redis:6379"}
            - {name: RETAG_USER, value: retag}
            - {name: RETAG_PASSWORD_FILE, value: /run/secrets/retag/password}
            - {name: RETAG_JSON, value: "true"}
            - {name: RETAG_LOG_FORMAT, value: json}
            - {name: RETAG_METRICS_LISTEN, value: "0.0.0.0:9464"}
          ports:
            - {name: metrics, containerPort: 9464}
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: plan, mountPath: /etc/retag, readOnly: true}
            - {name: password, mountPath: /run/secrets/retag, readOnly: true}
      volumes:
        - {name: plan, configMap: {name: retag-plan}}
        - {name: password, secret: {secretName: retag-redis, defaultMode: 288}} # 0440
