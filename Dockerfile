# The cloud. docs/replicas.md says how it is used, and that it has not been built.
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w -X github.com/boomgate/boomgate/internal/version.stamped=$VERSION" -o / ./cmd/boomgate-cloud

FROM debian:bookworm-slim
# PostgreSQL's client is for backup and restore.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates postgresql-client && rm -rf /var/lib/apt/lists/* && \
    useradd --system --create-home --home-dir /var/lib/boomgate-cloud boomgate-cloud
COPY --from=build /boomgate-cloud /usr/bin/
USER boomgate-cloud
VOLUME /var/lib/boomgate-cloud
EXPOSE 8090
ENTRYPOINT ["boomgate-cloud"]
CMD ["run", "--config", "/etc/boomgate-cloud/cloud.toml"]
