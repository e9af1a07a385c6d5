# Two proxies behind a Service. Applications connect to retag-proxy:6380.
# Needs the Secret of docs/operating.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: retag-proxy
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  minReadySeconds: 5 # Lets every node learn of a new proxy before an old one goes.
  selector:
    matchLabels: {app.kubernetes.io/name: retag-proxy}
  template:
    metadata:
      labels: {app.kubernetes.io/name: retag-proxy}
    spec:
      terminationGracePeriodSeconds: 30 # For preStop, and up to 10 s of draining.
      automountServiceAccountToken: false
      enableServiceLinks: false # The Service's variables would be taken for RETAG_ options.
      securityContext: {fsGroup: 65532}
      containers:
        - name: retag-proxy
          args: [proxy, --listen, "0.0.0.0:6380", --announce, "retag-proxy:6380"]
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
          # Not /ready: while a switch has lost its gate that fails on every proxy, and they still serve the keys that stay.
          readinessProbe:
            tcpSocket: {port: 6380}
          lifecycle:
            preStop: # Lets the Service stop sending connections first.
              exec: {command: [sleep, "10"]}
      volumes:
        - {name: password, secret: {secretName: retag-redis, defaultMode: 288}} # 0440
---
apiVersion: v1
kind: Service
metadata:
  name: retag-proxy
spec:
  selector: {app.kubernetes.io/name: retag-proxy}
  ports:
    - {name: redis, port: 6380}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: retag-proxy
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: retag-proxy}
