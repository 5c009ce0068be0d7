# The WebAssembly modules and the npm package.

.PHONY: js package lint-types sizes demo test-edge bench-js test-bench-js

build: package
lint: lint-types
test: sizes test-edge test-bench-js
bench: sizes bench-js

CORE_SOURCES := Cargo.toml Cargo.lock .cargo/config.toml $(shell find core -type f -not -path 'core/tests/*')
WASM_SOURCES := $(CORE_SOURCES) $(shell find wasm-edge scripts/bindgen -type f)

# $(call wasm,NAME) is the target of a build of wasm-edge. In its folder lie sailcheck-NAME.wasm and the types.
wasm = js/dist/wasm/$(1)/bindings.js

# $(eval $(call wasm-variant,NAME,FEATURES,SCRIPT,OPT_LEVEL)) gives its rule. The script finishes what wasm-bindgen wrote.
# It is optimized for size, and left unstripped since wasm-bindgen reads its custom sections.
define wasm-variant
$(call wasm,$(1)): $(WASM_SOURCES) scripts/js/$(3) | setup-rust $(NODE_MODULES)
	cargo rustc --locked -p sailcheck-wasm-edge --target wasm32-unknown-unknown --profile wasm --features '$(2)' \
	  --config 'profile.wasm.opt-level="$(4)"' --config profile.wasm.strip=false -- $$(RUSTC_FLAGS)
	cargo run --locked -p sailcheck-bindgen -- $(TARGET)/wasm32-unknown-unknown/wasm/sailcheck_wasm_edge.wasm $$(@D)
	mv $$(@D)/glue_bg.wasm $$(@D)/sailcheck-$(1).wasm
	node scripts/js/$(3) $$(@D)/sailcheck-$(1).wasm
endef

$(eval $(call wasm-variant,small,,without-glue.ts,s))
$(eval $(call wasm-variant,full,compile,with-glue.ts,z))
$(eval $(call wasm-variant,explorer,explorer,with-glue.ts,z))

# The request path says itself what must be inlined.
$(call wasm,small): RUSTC_FLAGS := -C llvm-args=-inline-threshold=15 -C llvm-args=-inlinehint-threshold=40

JS_BUILT := js/dist/default/index.js

js: $(JS_BUILT)

$(JS_BUILT): $(call wasm,small) $(call wasm,full) $(shell find js/src -type f) scripts/js/package.ts package.json
	rm -rf js/dist/types
	npx tsc --project js/tsconfig.types.json
	node scripts/js/package.ts

package: dist/sailcheck.tgz

dist/sailcheck.tgz: $(JS_BUILT) $(wildcard README.md)
	install -d dist
	mv "dist/$$(npm pack --ignore-scripts --silent --pack-destination dist | tail -n 1)" $@

BENCH_MODULES := bench/js/node_modules/.package-lock.json

$(BENCH_MODULES): bench/js/package-lock.json | setup-node
	cd bench/js && npm ci --ignore-scripts --no-audit --no-fund

lint-types: $(JS_BUILT) $(BENCH_MODULES)
	npx tsc
	npx tsc --project examples

sizes: $(JS_BUILT) ## Hold the npm package's builds against their size limits
	@node scripts/js/sizes.ts

demo: dist/sailcheck.tgz $(TEST_MODULES) ## Verify requests on workerd; DOCUMENT=FILE ORIGIN=URL tries your own document
	@node scripts/demo/main.ts "$${DOCUMENT-}" "$${ORIGIN-}"

test-edge: dist/sailcheck.tgz $(TEST_MODULES)
	$(call node-test,edge)

bench-js test-bench-js: dist/sailcheck.tgz $(TEST_MODULES) $(BENCH_MODULES)
bench-js: workloads
	@WORKLOADS=$(WORKLOADS) node bench/js/node.ts
	@WORKLOADS=$(WORKLOADS) node bench/js/workerd.ts

test-bench-js: small-workloads
	WORKLOADS=$(WORKLOADS) node bench/js/node.ts --quick >/dev/null
	WORKLOADS=$(WORKLOADS) node bench/js/workerd.ts --quick >/dev/null
