# What is shipped: the command, the npm package, the filter and the explorer.

.PHONY: command debug-command js package filter filter-image explorer explorer-screenshot demo demo-envoy

build: command package filter dist/explorer/index.html

# Tools and packages

setup-%:
	@tools/setup.sh $*

NODE_MODULES := node_modules/.package-lock.json
TEST_MODULES := tests/node_modules/.package-lock.json

# The root package's own `prepare` script builds it, which is make's job here.
$(NODE_MODULES): package-lock.json | setup-node
	npm ci --ignore-scripts --no-audit --no-fund

$(TEST_MODULES): tests/package-lock.json | setup-node
	cd tests && npm ci --no-audit --no-fund

# The command

# Optimizing the command takes minutes, so the test of `make build` asks for a debug build in another place.
COMMAND ?= dist/sailcheck
COMMAND_BUILD ?= release

command: setup-cargo
	cargo build --locked $(if $(filter release,$(COMMAND_BUILD)),--release) -p sailcheck
	install -d $(dir $(COMMAND)) && install $(TARGET)/$(COMMAND_BUILD)/sailcheck $(COMMAND)

# What the tests on other runtimes run.
debug-command: setup-rust
	cargo build --locked -p sailcheck

# The npm package

# $(call wasm,NAME) is the target of a build of wasm-edge. In its folder lie sailcheck-NAME.wasm and the types.
wasm = js/dist/wasm/$(1)/bindings.js

VERIFY_SOURCES := Cargo.toml Cargo.lock .cargo/config.toml core/Cargo.toml core/src/lib.rs \
  $(shell find core/src/verify wasm-edge tools/bindgen -type f)
COMPILE_SOURCES := $(shell find core/src/compile holder/src publisher/src -type f)

# $(eval $(call wasm-variant,NAME,FEATURES)) gives its rule.
# It is left unstripped, since wasm-bindgen reads its custom sections.
define wasm-variant
$(call wasm,$(1)): $(VERIFY_SOURCES) $(if $(2),$(COMPILE_SOURCES)) tools/js/bindings.ts | setup-rust $(NODE_MODULES)
	cargo build --locked -p sailcheck-wasm-edge --target wasm32-unknown-unknown --profile wasm --features '$(2)' \
	  --config profile.wasm.strip=false
	cargo run --locked -p sailcheck-bindgen -- $(TARGET)/wasm32-unknown-unknown/wasm/sailcheck_wasm_edge.wasm $$(@D)
	mv $$(@D)/glue_bg.wasm $$(@D)/sailcheck-$(1).wasm
	node tools/js/bindings.ts $$(@D)
endef

$(eval $(call wasm-variant,small,))
$(eval $(call wasm-variant,full,compile))
$(eval $(call wasm-variant,explorer,explorer))

CONSTANTS := js/dist/wasm/constants.js

$(CONSTANTS): $(call wasm,full) tools/js/constants.ts
	node tools/js/constants.ts $(@D)

JS_BUILT := js/dist/default/index.js

js: $(JS_BUILT)

$(JS_BUILT): $(CONSTANTS) $(call wasm,small) $(shell find js/src -type f) tools/js/package.ts package.json
	rm -rf js/dist/types
	npx tsc --project js/tsconfig.types.json
	node tools/js/package.ts

package: dist/sailcheck.tgz

dist/sailcheck.tgz: $(JS_BUILT) $(wildcard README.md)
	install -d dist
	mv "dist/$$(npm pack --ignore-scripts --silent --pack-destination dist | tail -n 1)" $@

demo: dist/sailcheck.tgz $(TEST_MODULES) ## Verify requests on workerd; DOCUMENT=FILE ORIGIN=URL tries your own document
	@node tools/demo/main.ts "$${DOCUMENT-}" "$${ORIGIN-}"

# The filter

FILTER := dist/sailcheck-filter.wasm
FILTER_IMAGE := dist/sailcheck-filter-image
FILTER_OUTPUT := $(TARGET)/wasm32-unknown-unknown/wasm
BUILD_FILTER := cargo build --locked --profile wasm --target wasm32-unknown-unknown -p sailcheck-filter

filter: $(FILTER) ## Write the Envoy filter to dist/sailcheck-filter.wasm

# Cargo knows whether the module is current, and leaves its date alone if it is.
$(FILTER_OUTPUT)/sailcheck_filter.wasm: setup-rust
	$(BUILD_FILTER)

$(FILTER): $(FILTER_OUTPUT)/sailcheck_filter.wasm
	install -d dist && install -m 644 $< $@

filter-image: $(FILTER) setup-node ## Write the filter's OCI image for Istio to dist/sailcheck-filter-image
	rm -rf $(FILTER_IMAGE) && node tools/filter/image.ts $(FILTER) $(FILTER_IMAGE)

demo-envoy: $(FILTER) debug-command setup-node setup-envoy ## Start Envoy with the filter, send requests and print their verdicts
	@node tools/filter/demo.ts $(abspath $(TARGET))/debug/sailcheck

# The explorer

EXPLORER := dist/explorer/index.html
EXPLORER_TYPES := js/dist/explorer/answers.ts

$(EXPLORER_TYPES): $(shell find publisher -name '*.rs') | setup-rust
	install -d $(@D)
	cargo run --locked --quiet -p sailcheck-publisher --features typescript --example typescript > $@

$(EXPLORER): $(call wasm,explorer) $(shell find js/explorer -type f) $(NODE_MODULES)
	node js/explorer/scripts/build.ts $(@D)

explorer: $(EXPLORER) ## Serve the explorer on this machine; PORT=N picks the port
	node js/explorer/scripts/serve.ts $(<D) $(PORT)

explorer-screenshot: $(EXPLORER) $(TEST_MODULES)
	node tests/explorer/screenshot.mjs docs/guides/explorer.png
	pngquant --force --strip --nofs --output docs/guides/explorer.png docs/guides/explorer.png

audit-screenshot: debug-command $(NODE_MODULES) $(TEST_MODULES)
	node tests/audit/screenshot.mjs docs/guides/audit.png
	pngquant --force --strip --nofs --output docs/guides/audit.png docs/guides/audit.png
