# The filter for Envoy and Istio.

.PHONY: filter baseline-filters filter-image demo-envoy test-filter test-envoy bench-envoy test-bench-envoy

FILTER := dist/sailcheck-filter.wasm
FILTER_IMAGE := dist/sailcheck-filter-image
FILTER_OUTPUT := $(TARGET)/wasm32-unknown-unknown/wasm
export ISTIO_SCHEMAS := $(SAILCHECK_TOOLS)/istio-schemas.json

BUILD_FILTER := cargo build --locked --profile wasm --target wasm32-unknown-unknown -p sailcheck-filter
BENCH_ENVOY := node bench/envoy/main.ts --baselines $(FILTER_OUTPUT)/examples

build: filter
test: test-filter test-envoy test-bench-envoy
bench: bench-envoy

filter: $(FILTER) ## Write the Envoy filter to dist/sailcheck-filter.wasm

# Cargo knows whether the module is current, and leaves its date alone if it is.
$(FILTER_OUTPUT)/sailcheck_filter.wasm: setup-rust
	$(BUILD_FILTER)

baseline-filters: setup-rust
	$(BUILD_FILTER) --examples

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

bench-envoy: $(FILTER) baseline-filters setup-envoy workloads
	$(BENCH_ENVOY) --workloads $(WORKLOADS)

test-bench-envoy: $(FILTER) baseline-filters setup-envoy small-workloads
	$(BENCH_ENVOY) --workloads $(WORKLOADS) --quick >/dev/null
