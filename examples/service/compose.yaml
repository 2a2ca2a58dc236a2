# NOT RUN: this file passes `docker compose config`, and no container was started from it.
#
#   export POSTGRES_PASSWORD=...      # letters and digits, since it goes into a URL
#   docker compose up --build --detach
#   docker compose exec api refl keys add support-bot --role agent
#
# The review page is then at https://localhost, or at $SITE.
name: refl

x-refl: &refl
  build:
    context: ../..
    dockerfile: examples/service/Dockerfile
  environment:
    REFL_STORE: /store
    REFL_STATE_DIR: /home/refl/state # only caches, so each container has its own
    REFL_DATABASE: postgresql://refl:${POSTGRES_PASSWORD:?Choose a password}@postgres/refl
  volumes: [store:/store]
  init: true
  depends_on:
    postgres: { condition: service_healthy }
    store: { condition: service_completed_successfully }
  restart: unless-stopped
  stop_grace_period: 30s

services:
  postgres:
    image: pgvector/pgvector:pg17
    environment:
      POSTGRES_USER: refl
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, refl]
      interval: 2s
      retries: 30
    restart: unless-stopped

  store:
    <<: *refl
    command: [init, /store]
    depends_on:
      postgres: { condition: service_healthy }
    restart: "no"

  api:
    <<: *refl
    command: [serve, --host, 0.0.0.0, --port, "8765", --workers, "0"]
    deploy: { replicas: 2 }

  worker:
    <<: *refl
    command: [worker]
    deploy: { replicas: 2 }

  proxy:
    image: caddy:2
    command: [caddy, reverse-proxy, --from, "${SITE:-localhost}", --to, "api:8765"]
    ports: ["${LISTEN:-127.0.0.1}:443:443"]
    volumes: [certificates:/data]
    depends_on: [api]
    restart: unless-stopped

volumes:
  store:
  database:
  certificates:
