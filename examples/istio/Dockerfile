# The image for serve.yaml. From the checkout's root: docker build -f examples/istio/Dockerfile .
FROM rust:1-trixie AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release -p sailcheck

FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /source/target/release/sailcheck /usr/local/bin/sailcheck
ENTRYPOINT ["/usr/local/bin/sailcheck"]
