# The hub and its PostgreSQL. It needs two secrets in .env; docs/deployment.md has the steps.
name: toolway

services:
  toolway:
    build: .
    image: toolway:local
    # The name is not ours on Docker Hub.
    pull_policy: build
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      DATABASE_URL: postgres://toolway:${POSTGRES_PASSWORD:?Put one in .env; `openssl rand -hex 16` makes it}@postgres:5432/toolway
      TOOLWAY_SECRET_KEY: ${TOOLWAY_SECRET_KEY:?Put one in .env; `openssl rand -hex 32` makes it}
    # Any other variable of the hub, and those that the config file refers to.
    env_file:
      - path: toolway.env
        required: false
    ports:
      - ${TOOLWAY_PUBLISH:-127.0.0.1:3000}:3000
    volumes:
      # The folder of mcp_settings.json. Mounting the file itself would hide each save that replaces it.
      - ./config:/app:ro
      - data:/data
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    # Running calls get 10 s, and then the servers are ended and the call log is written.
    stop_grace_period: 40s

  postgres:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    environment:
      POSTGRES_DB: toolway
      POSTGRES_USER: toolway
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put one in .env; `openssl rand -hex 16` makes it}
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      # Over TCP, since the server that sets up a new database answers on the socket and then stops.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, toolway]
      interval: 5s
      retries: 12

volumes:
  data:
  postgres:
