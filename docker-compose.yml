# A PostgreSQL server with pgvector for the hub. Start it with `POSTGRES_PASSWORD=… docker compose up -d`, then the hub
# with DATABASE_URL=postgres://toolway:…@127.0.0.1:5432/toolway.
services:
  postgres:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    environment:
      POSTGRES_DB: toolway
      POSTGRES_USER: toolway
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    ports:
      - 127.0.0.1:5432:5432
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -U, toolway]
      interval: 5s

volumes:
  postgres:
