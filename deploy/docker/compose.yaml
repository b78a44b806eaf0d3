# Put TRANSOM_RELAY_URL and TRANSOM_RELAY_SECRET in a file .env beside this one.
# A container can't load BBR, so run `sudo modprobe tcp_bbr` on the host; see docs/self-hosting.md.
name: transom
services:
  relay:
    build:
      context: ../..
      dockerfile: deploy/docker/Dockerfile
    environment:
      TRANSOM_RELAY_URL: ${TRANSOM_RELAY_URL:?set it in .env, like https://relay.example.com}
      TRANSOM_RELAY_SECRET: ${TRANSOM_RELAY_SECRET:?set it in .env, from openssl rand -hex 32}
      # Set it to true in .env for a relay that serves no app.
      TRANSOM_RELAY_NO_APP: ${TRANSOM_RELAY_NO_APP:-false}
      # Previews of dev servers run on a second port.
      TRANSOM_RELAY_PREVIEW_PORT: "8443"
      TRANSOM_RELAY_PREVIEW_LISTEN: 0.0.0.0:8444
      # A container's host name changes each time that it is made anew.
      TRANSOM_RELAY_REPLICA: compose
    ports:
      - "443:8443/tcp"
      - "443:8443/udp"
      - "8443:8444/tcp"
    volumes:
      - certificate:/var/lib/transom-relay
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
volumes:
  certificate:
