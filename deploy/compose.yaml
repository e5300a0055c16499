# cp .env.example .env, fill it in, and: docker compose up -d --build
name: plyprint

x-environment: &environment
  PLYPRINT_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
  PLYPRINT_LICHESS_TOKEN: ${LICHESS_TOKEN:-}
  PLYPRINT_METRICS_PORT: "9100"

x-plyprint: &plyprint
  build: {context: .., dockerfile: deploy/Dockerfile}
  environment: *environment
  env_file: [{path: plyprint.env, required: false}] # any other PLYPRINT_ settings
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  depends_on:
    redis: {condition: service_healthy}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9100/metrics')"]
    interval: 15s
    start_period: 2m

services:
  redis:
    image: redis:7.2
    command: [redis-server, --appendonly, "yes", --save, "", --rdbcompression, "no", --auto-aof-rewrite-min-size, 256mb, --stream-node-max-entries, "16", --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    volumes: [redis:/data]
    restart: unless-stopped
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      start_period: 1m

  worker:
    <<: *plyprint
    command: [worker]
    deploy:
      replicas: ${WORKERS:-1}

  # One watcher for each outgoing address: Lichess's limits are per address.
  watcher:
    <<: *plyprint
    command: watch ${WATCH:-}

  bot:
    <<: *plyprint
    command: [bot]
    profiles: [bot]
    stop_grace_period: 1h # it finishes its games

  api:
    <<: *plyprint
    command: [api]
    environment:
      <<: *environment
      PLYPRINT_PUBLIC_URL: https://${DOMAIN:?set it in .env}
      PLYPRINT_TRUSTED_PROXIES: "1"
    deploy:
      replicas: ${API_SERVERS:-1}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8765/api/v1/health')"]
      interval: 15s
      start_period: 30s

  caddy:
    image: caddy:2
    environment:
      DOMAIN: ${DOMAIN}
    ports: ["80:80", "443:443"]
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, caddy:/data]
    restart: unless-stopped
    depends_on:
      api: {condition: service_healthy}
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:2019/config/"]
      interval: 15s

volumes:
  redis:
  caddy:
