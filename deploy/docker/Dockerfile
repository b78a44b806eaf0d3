# The relay. From the repository's root: docker build -f deploy/docker/Dockerfile -t transom-relay .
FROM node:22-bookworm-slim AS node

FROM rust:1-bookworm AS build
COPY --from=node /usr/local /usr/local
WORKDIR /transom
COPY . .
RUN cargo build --release --locked --package transom-relay && mkdir /cache

FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /transom/target/release/transom-relay /usr/bin/transom-relay
COPY --from=build --chown=65532:65532 /cache /var/lib/transom-relay
ENV TRANSOM_RELAY_LISTEN=0.0.0.0:8443 TRANSOM_RELAY_ACME_CACHE=/var/lib/transom-relay
USER 65532:65532
# The last is for previews, with --preview-listen.
EXPOSE 8443/tcp 8443/udp 8444/tcp
ENTRYPOINT ["/usr/bin/transom-relay"]
CMD ["serve"]
