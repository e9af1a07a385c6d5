# An application with a proxy in its pod. Copy the init container, fsGroup and the volumes into your own Deployment.
# Needs the Secret of docs/operating.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: shop}
  template:
    metadata:
      labels: {app.kubernetes.io/name: shop}
    spec:
      enableServiceLinks: false # A Service's variables could be taken for RETAG_ options.
      securityContext: {fsGroup: 65532}
      initContainers:
        - name: retag-proxy
          restartPolicy: Always # A sidecar: it is ready before the application starts, and outlives it.
          args: [proxy, --listen, "6380"]
          image: retag:0.3.0 # Built from ../Dockerfile, and pushed to your registry.
          env:
            - {name: RETAG_URL, value: "redis://redis:6379"}
            - {name: RETAG_USER, value: retag}
            - {name: RETAG_PASSWORD_FILE, value: /run/secrets/retag/password}
            - {name: RETAG_LOG_FORMAT, value: json}
            - {name: RETAG_METRICS_LISTEN, value: "0.0.0.0:9464"}
            - {name: RETAG_JAVA_OPTS, value: -Xmx256m} # The largest command or reply is a sixteenth of this.
          ports:
            - {name: retag-metrics, containerPort: 9464}
          startupProbe:
            httpGet: {path: /ready, port: retag-metrics}
            periodSeconds: 1
            failureThreshold: 120
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: password, mountPath: /run/secrets/retag, readOnly: true}
      containers:
        - name: shop
          image: shop:1.0
          env:
            - {name: REDIS_URL, value: "redis://127.0.0.1:6380"}
      volumes:
        - {name: password, secret: {secretName: retag-redis, defaultMode: 288}} # 0440
