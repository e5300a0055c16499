apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 2
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8765"}
    spec:
      containers:
        - name: plyprint
          image: plyprint
          args: [api]
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          livenessProbe:
            tcpSocket: {port: 8765}
            initialDelaySeconds: 30
          readinessProbe:
            httpGet: {path: /api/v1/health, port: 8765}
---
apiVersion: v1
kind: Service
metadata:
  name: api
spec:
  selector: {app: api}
  ports:
    - {name: http, port: 8765}
---
# The ingress controller must pass WebSockets and uploads of 10 MiB, and add the client to X-Forwarded-For.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: api
spec:
  tls:
    - {hosts: [plyprint.example.org], secretName: plyprint-tls}
  rules:
    - host: plyprint.example.org
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: api
                port: {name: http}
