# Set the image, and the host name here and in api.yaml. Then:
#   kubectl create namespace plyprint
#   kubectl -n plyprint create secret generic plyprint --from-literal=REDIS_PASSWORD=$(openssl rand -hex 24)
#   kubectl apply -k deploy/kubernetes
# The secret may also hold PLYPRINT_LICHESS_TOKEN.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: plyprint
resources: [redis.yaml, services.yaml, api.yaml]
images:
  - {name: plyprint, newName: plyprint, newTag: cpu}
configMapGenerator:
  - name: plyprint
    literals:
      - PLYPRINT_PUBLIC_URL=https://plyprint.example.org
      - PLYPRINT_TRUSTED_PROXIES=1
      - PLYPRINT_METRICS_PORT=9100
patches:
  - path: common.yaml
    target: {kind: Deployment}
