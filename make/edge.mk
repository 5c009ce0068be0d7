# The WebAssembly modules and the npm package.

.PHONY: js package lint-types

build: package
lint: lint-types

CORE_SOURCES := Cargo.toml Cargo.lock .cargo/config.toml $(shell find core -type f -not -path 'core/tests/*')
WASM_SOURCES := $(CORE_SOURCES) $(shell find wasm-edge scripts/bindgen -type f)

# $(call wasm,NAME) is the target of a build of wasm-edge. In its folder lie sailcheck-NAME.wasm and the types.
wasm = js/dist/wasm/$(1)/bindings.js

# $(eval $(call wasm-variant,NAME,FEATURES,SCRIPT)) gives its rule. The script finishes what wasm-bindgen wrote.
define wasm-variant
$(call wasm,$(1)): $(WASM_SOURCES) scripts/js/$(3) | setup-rust $(NODE_MODULES)
	cargo build --locked -p sailcheck-wasm-edge --target wasm32-unknown-unknown --profile wasm --features '$(2)' \
	  --config 'profile.wasm.opt-level="s"' --config profile.wasm.strip=false
	cargo run --locked -p sailcheck-bindgen -- $(TARGET)/wasm32-unknown-unknown/wasm/sailcheck_wasm_edge.wasm $$(@D)
	mv $$(@D)/glue_bg.wasm $$(@D)/sailcheck-$(1).wasm
	node scripts/js/$(3) $$(@D)/sailcheck-$(1).wasm
endef

$(eval $(call wasm-variant,small,,without-glue.ts))
$(eval $(call wasm-variant,full,compile,with-glue.ts))
$(eval $(call wasm-variant,explorer,explorer,with-glue.ts))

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

lint-types: $(JS_BUILT) $(call wasm,explorer)
	npx tsc
