# For a GPU, use the CUDA image and add nvidia.com/gpu: 1 to the limits.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  replicas: 2
  selector:
    matchLabels: {app: worker}
  template:
    metadata:
      labels: {app: worker}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9100"}
    spec:
      containers:
        - name: plyprint
          image: plyprint
          args: [worker]
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 3Gi}
          livenessProbe:
            tcpSocket: {port: 9100}
            initialDelaySeconds: 30
---
# One watcher for each outgoing address: Lichess's limits are per address. Add what to watch to its args.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: watcher
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: watcher}
  template:
    metadata:
      labels: {app: watcher}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9100"}
    spec:
      containers:
        - name: plyprint
          image: plyprint
          args: [watch]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          livenessProbe:
            tcpSocket: {port: 9100}
            initialDelaySeconds: 30
---
# Set replicas to 1 when the secret holds a BOT account's token. Two would close each other's streams.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bot
spec:
  replicas: 0
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: bot}
  template:
    metadata:
      labels: {app: bot}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9100"}
    spec:
      terminationGracePeriodSeconds: 3600 # it finishes its games
      containers:
        - name: plyprint
          image: plyprint
          args: [bot]
          resources:
            requests: {cpu: 100m, memory: 512Mi}
            limits: {memory: 2Gi}
          livenessProbe:
            tcpSocket: {port: 9100}
            initialDelaySeconds: 30
