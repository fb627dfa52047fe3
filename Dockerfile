FROM ghcr.io/astral-sh/uv:0.12.21 AS uv

FROM node:24-trixie-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
COPY scripts scripts
RUN npm ci
COPY . .
RUN npm pack

# The package as npm would install it, but with the versions of the lock file.
WORKDIR /opt/toolway
RUN tar --extract --strip-components 1 --no-same-owner --file /src/toolway-*.tgz \
    && cp /src/package-lock.json . \
    && npm ci --omit=dev --ignore-scripts \
    && rm package-lock.json

FROM node:24-trixie-slim
LABEL org.opencontainers.image.title="Toolway" \
      org.opencontainers.image.description="An MCP gateway" \
      org.opencontainers.image.licenses="MIT"

# Python spares uvx the download of one, and git lets npx and uvx run a server from its repository.
# Debian drops a package's old version at each fix, so a pin would soon break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git python3 tini \
    && rm -rf /var/lib/apt/lists/*
COPY --from=uv /uv /uvx /usr/local/bin/
COPY --from=build /opt/toolway /opt/toolway
# Group 0 is the one that OpenShift, and `docker run --user UID`, give to a user whom the image does not know.
RUN ln -s /opt/toolway/dist/apps/cli/src/main.js /usr/local/bin/toolway \
    && install -d -o 1000 -g 0 -m 770 /data \
    && install -d /app

# The home holds the data directory, .toolway, and the caches of npx and uvx. It is not declared a VOLUME: an unnamed
# one is left behind by `docker compose down`, and would hide from start-up that the secret key is about to be lost.
ENV HOME=/data HOST=0.0.0.0 PORT=3000 container=oci
# Kubernetes can tell only from a number that the user is not root.
USER 1000:1000
# The hub reads mcp_settings.json from here. Nothing else is in it, so a whole folder may be mounted over it.
WORKDIR /app
EXPOSE 3000

HEALTHCHECK --interval=15s --timeout=5s --start-period=90s \
    CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/health`).then((reply) => process.exit(reply.ok ? 0 : 1))"]
# tini collects the orphans of servers. It signals the hub alone, which lets calls finish before it ends them.
ENTRYPOINT ["tini", "--"]
CMD ["toolway", "start"]
