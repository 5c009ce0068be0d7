# nginx before sailcheck and a stand-in for your application: `docker compose up`, in this folder.
# The three share one loopback, so the example's addresses hold and nothing else can reach serve.

services:
  # Only holds the network. If nginx held it, each restart of nginx would cut off the others.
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
      # The folder, since an editor that replaces the file would leave a mounted file as it was.
      - .:/etc/sailcheck:ro
      # A new volume takes the owner of the image's folder.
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
