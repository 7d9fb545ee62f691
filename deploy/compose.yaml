# Copy example.env to .env, fill it in, then: docker compose up --detach --build
name: claimboard

x-claimboard: &claimboard
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  env_file: .env
  environment:
    CLAIMBOARD_PRODUCTION: "true"
    CLAIMBOARD_URL: ${CLAIMBOARD_URL:?Set it in .env to the public https address.}
    CLAIMBOARD_SECRET_KEY: ${CLAIMBOARD_SECRET_KEY:?Set it in .env; openssl rand -hex 32 makes one.}
    CLAIMBOARD_S3_BUCKET: ${CLAIMBOARD_S3_BUCKET:?Set it in .env to a private bucket.}
    DATABASE_URL: ${DATABASE_URL:-postgres://claimboard:${POSTGRES_PASSWORD}@postgres:5432/claimboard}
    CELERY_BROKER_URL: ${CELERY_BROKER_URL:-redis://:${REDIS_PASSWORD}@redis:6379/0}
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 30s
  logging: &logging
    driver: local
  depends_on:
    migrate: {condition: service_completed_successfully}

services:
  migrate:
    <<: *claimboard
    command: [claimboard, migrate, --no-input]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_started}

  web:
    <<: *claimboard
    command: [claimboard, web]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:8000/healthz", timeout=5)
      interval: 15s
      start_period: 30s

  worker:
    <<: *claimboard
    command: [claimboard, worker]
    deploy:
      replicas: ${WORKERS:-2}

  beat:
    <<: *claimboard
    command: [claimboard, beat]

  postgres:
    image: postgres:15
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: claimboard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env; openssl rand -hex 32 makes one.}
    ports: ["${PRIVATE_ADDRESS:-127.0.0.1}:${POSTGRES_PORT:-5432}:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256mb
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=claimboard]
      interval: 3s
      retries: 20
    restart: unless-stopped
    logging: *logging

  # It only wakes workers, so it keeps nothing on disk.
  redis:
    image: redis:7
    command:
      - redis-server
      - --save
      - ""
      - --requirepass
      - ${REDIS_PASSWORD:?Set it in .env; openssl rand -hex 32 makes one.}
    ports: ["${PRIVATE_ADDRESS:-127.0.0.1}:${REDIS_PORT:-6379}:6379"]
    restart: unless-stopped
    logging: *logging

  # Its routes come from a file, so it needs no access to the Docker socket.
  proxy:
    image: traefik:v3.7
    command: [traefik]
    environment:
      CLAIMBOARD_URL: ${CLAIMBOARD_URL}
      WEB_ADDRESS: http://web:8000
      TLS_CERTIFICATE: ${TLS_CERTIFICATE:-}
      TLS_KEY: ${TLS_KEY:-}
      TRAEFIK_PROVIDERS_FILE_FILENAME: /etc/traefik/routes.yaml
      TRAEFIK_ENTRYPOINTS_HTTP_ADDRESS: ":80"
      TRAEFIK_ENTRYPOINTS_HTTP_HTTP_REDIRECTIONS_ENTRYPOINT_TO: https
      TRAEFIK_ENTRYPOINTS_HTTPS_ADDRESS: ":443"
      # Traefik discards X-Forwarded-For from any other address.
      TRAEFIK_ENTRYPOINTS_HTTPS_FORWARDEDHEADERS_TRUSTEDIPS: ${TRUSTED_PROXIES:-}
      # Time for a large upload on a slow line.
      TRAEFIK_ENTRYPOINTS_HTTPS_TRANSPORT_RESPONDINGTIMEOUTS_READTIMEOUT: 15m
      TRAEFIK_CERTIFICATESRESOLVERS_ACME_ACME_TLSCHALLENGE: "true"
      TRAEFIK_CERTIFICATESRESOLVERS_ACME_ACME_STORAGE: /acme/acme.json
      TRAEFIK_GLOBAL_CHECKNEWVERSION: "false"
      TRAEFIK_GLOBAL_SENDANONYMOUSUSAGE: "false"
      TRAEFIK_LOG_FORMAT: json
    ports: ["80:80", "443:443"]
    volumes:
      - ./routes.yaml:/etc/traefik/routes.yaml:ro
      - ./tls:/tls:ro
      - acme:/acme
    restart: unless-stopped
    logging: *logging

volumes:
  postgres:
  acme:
