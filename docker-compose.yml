# Copy .env.example to .env and set the password in it, then: docker compose up
# The log of `web` has the first admin's link.
x-annoplatform: &annoplatform
  build: .
  restart: unless-stopped
  init: true  # as process 1, it would ignore a stop while it migrates, and leave zombies
  stop_grace_period: 15s
  environment:
    DATABASE_URL: postgres://anno:${POSTGRES_PASSWORD:?Copy .env.example to .env and set a password in it}@postgres/anno
    REDIS_URL: redis://redis/0
    ANNO_URL: ${ANNO_URL:-}
    ANNO_HOSTS: ${ANNO_HOSTS:-}
    ANNO_WEBHOOK_NETWORKS: ${ANNO_WEBHOOK_NETWORKS:-}
    ANNO_PROXIES: ${ANNO_PROXIES:-}
    ANNO_TIME_ZONE: ${ANNO_TIME_ZONE:-}
    ANNO_LOG_LEVEL: ${ANNO_LOG_LEVEL:-}
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  web:
    <<: *annoplatform
    command: ["serve", "--host", "0.0.0.0"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: ["CMD", "python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 60s

  jobs:
    <<: *annoplatform
    command: ["jobs"]
    healthcheck:
      # The web server's readiness check fails when no job has finished lately.
      test: ["CMD", "python", "-c", "from urllib.request import Request, urlopen; urlopen(Request('http://web:8000/readyz', headers={'Host': 'localhost'}))"]
      interval: 30s
      start_period: 60s

  postgres:
    image: postgres:17
    shm_size: 1gb  # Docker's 64 MB is too little for parallel queries and vacuums
    restart: unless-stopped
    environment:
      POSTGRES_USER: anno
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Copy .env.example to .env and set a password in it}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "anno"]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    command: ["redis-server", "--save", ""]  # it holds nothing that the database does not
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 5s

volumes:
  data:
  postgres:
