# The filter for Envoy and Istio.

.PHONY: filter

FILTER := dist/sailcheck-filter.wasm
FILTER_BUILT := $(TARGET)/wasm32-unknown-unknown/wasm

build: filter

filter: $(FILTER) ## Write the Envoy filter to dist/sailcheck-filter.wasm

# Cargo knows whether the module is current, and leaves its date alone if it is.
$(FILTER_BUILT)/sailcheck_filter.wasm: setup-rust
	cargo build --locked --profile wasm --target wasm32-unknown-unknown -p sailcheck-filter

$(FILTER): $(FILTER_BUILT)/sailcheck_filter.wasm scripts/filter/optimize.ts $(NODE_MODULES)
	install -d dist && node scripts/filter/optimize.ts $< $@
