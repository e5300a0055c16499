# docker compose -f compose.yaml -f compose.cuda.yaml up -d --build
services:
  worker:
    build:
      args: {DEVICE: cuda}
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
