# What every plyprint pod has, patched into each Deployment.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-deployment
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - {name: tmp, emptyDir: {}}
      containers:
        - name: plyprint
          envFrom:
            - configMapRef: {name: plyprint}
            - secretRef: {name: plyprint}
          env:
            - {name: PLYPRINT_REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@redis:6379/0"}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
