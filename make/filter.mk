# The filter for Envoy and Istio.

.PHONY: filter filter-image demo-envoy test-filter test-envoy bench-envoy test-bench-envoy

FILTER := dist/sailcheck-filter.wasm
FILTER_IMAGE := dist/sailcheck-filter-image
FILTER_OUTPUT := $(TARGET)/wasm32-unknown-unknown/wasm
IDLE_FILTER := $(FILTER_OUTPUT)/examples/idle.wasm
export ISTIO_SCHEMAS := $(SAILCHECK_TOOLS)/istio-schemas.json

BUILD_FILTER := cargo build --locked --profile wasm --target wasm32-unknown-unknown -p sailcheck-filter
BENCH_ENVOY := node bench/envoy/main.ts --idle $(IDLE_FILTER)

build: filter
test: test-filter test-envoy test-bench-envoy
bench: bench-envoy

filter: $(FILTER) ## Write the Envoy filter to dist/sailcheck-filter.wasm

# Cargo knows whether a module is current, and leaves its date alone if it is.
$(FILTER_OUTPUT)/sailcheck_filter.wasm: setup-rust
	$(BUILD_FILTER)

$(IDLE_FILTER): setup-rust
	$(BUILD_FILTER) --example idle

$(FILTER): $(FILTER_OUTPUT)/sailcheck_filter.wasm scripts/filter/optimize.ts $(NODE_MODULES)
	install -d dist && node scripts/filter/optimize.ts $< $@

filter-image: $(FILTER) ## Write the filter's OCI image for Istio to dist/sailcheck-filter-image
	rm -rf $(FILTER_IMAGE) && node scripts/filter/image.ts $(FILTER) $(FILTER_IMAGE)

demo-envoy: $(FILTER) debug-command setup-envoy ## Start Envoy with the filter, send requests and print their verdicts
	@node scripts/filter/demo.ts $(abspath $(TARGET))/debug/sailcheck

$(ISTIO_SCHEMAS): scripts/filter/schemas.sh
	$< $@

test-filter: setup-rust
	cargo test --locked -p sailcheck-filter --lib

test-envoy: $(FILTER) debug-command setup-envoy $(TEST_MODULES) $(ISTIO_SCHEMAS)
	$(call node-test,envoy)

bench-envoy: $(FILTER) $(IDLE_FILTER) setup-envoy workloads
	$(BENCH_ENVOY) --workloads $(WORKLOADS)

test-bench-envoy: $(FILTER) $(IDLE_FILTER) setup-envoy workloads
	$(BENCH_ENVOY) --workloads $(WORKLOADS) --quick
