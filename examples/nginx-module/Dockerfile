# The official nginx image with the module. This file has not been run: the tests have no Docker engine.
# From the checkout's root: docker build -f examples/nginx-module/Dockerfile .
ARG IMAGE=nginx:stable

FROM rust:1-slim AS rust

# The build runs in the nginx image, so that it has that nginx's version, options and C library.
FROM $IMAGE AS build
COPY --from=rust /usr/local/cargo /usr/local/cargo
COPY --from=rust /usr/local/rustup /usr/local/rustup
ENV PATH=/usr/local/cargo/bin:$PATH RUSTUP_HOME=/usr/local/rustup
RUN apt-get update && apt-get install -y --no-install-recommends \
    ca-certificates curl gcc libc6-dev libclang-dev libpcre2-dev libssl-dev make zlib1g-dev
RUN mkdir /nginx && curl -fsSL "https://nginx.org/download/nginx-$NGINX_VERSION.tar.gz" | tar -xz --strip-components=1 -C /nginx
WORKDIR /source
COPY . .
RUN make nginx-module NGINX_SOURCE=/nginx

FROM $IMAGE
COPY --from=build /source/dist/ngx_http_sailcheck_module.so /usr/lib/nginx/modules/
# `sailcheck serve --listen 0.0.0.0:8080` runs in a container named sailcheck.
RUN sed -i -e '1i load_module modules/ngx_http_sailcheck_module.so;' -e '/^http {/a \    sailcheck sailcheck:8080;' /etc/nginx/nginx.conf
