# Two replicas of the cloud, to try on one computer: POSTGRES_PASSWORD=... docker compose up --build
# The broker asks for no password, so every port is published on loopback only. See docs/replicas.md.
name: boomgate

services:
  cloud:
    build: .
    deploy: { replicas: 2 }
    restart: unless-stopped
    stop_grace_period: 30s
    ports: ["127.0.0.1:8090-8091:8090"]
    environment:
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - ./config/examples/replica.toml:/etc/boomgate-cloud/cloud.toml:ro
      - secrets:/var/lib/boomgate-cloud
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: boomgate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes: ["ledger:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=boomgate]
      interval: 2s
      retries: 30

  mosquitto:
    image: eclipse-mosquitto:2
    command: [mosquitto, -c, /mosquitto-no-auth.conf]
    restart: unless-stopped
    ports: ["127.0.0.1:1883:1883"]

volumes:
  ledger:
  secrets:
