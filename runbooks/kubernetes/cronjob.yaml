# The split in nightly windows of two hours, wave by wave. Once the job is done, each run is a no-op.
# Needs the ConfigMap and the Secret of docs/operating.md.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: retag-nightly
spec:
  schedule: "0 2 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 600
  jobTemplate:
    spec:
      backoffLimit: 4
      # The window, with room for two tries.
      # At its end retag gets SIGTERM and saves its place, and Kubernetes reports DeadlineExceeded.
      activeDeadlineSeconds: 7200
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
              args: [migrate, /etc/retag/plan.yaml, --waves, "4", --min-clients, "2", --max-duration, 1h]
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
