# nginx, sailcheck and a sample application. Run `docker compose up` in this folder.
# The three share one loopback interface, so the nginx example works unchanged and nothing else can reach serve.

services:
  # This container only owns the shared network. If nginx owned it, a restart of nginx would disconnect the others.
  network:
    image: registry.k8s.io/pause:3.10
    ports: ["80:80"]
    restart: unless-stopped

  nginx:
    image: nginx:stable
    network_mode: service:network
    volumes: ["../nginx/sailcheck.conf:/etc/nginx/conf.d/default.conf:ro"]
    restart: unless-stopped

  sailcheck:
    build: { context: ../.., dockerfile: examples/istio/Dockerfile }
    command: [serve, --config, /etc/sailcheck/sailcheck.toml, --state, /home/nonroot/sailcheck.db]
    network_mode: service:network
    volumes:
      # Mount the folder, not the file. Many editors replace the file, and a mounted file would keep its old content.
      - .:/etc/sailcheck:ro
      # A new volume gets the owner of the image's folder, so serve can write here.
      - state:/home/nonroot
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped

  application:
    image: traefik/whoami
    command: [--port, "3000"]
    network_mode: service:network
    restart: unless-stopped

volumes:
  state:
