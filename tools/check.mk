# The linters and the tests. `make test-NAME` runs one suite, and most are the folder tests/NAME.

NODE_SUITES := conformance workers middleware refresher envoy proxies limits bundle-delivery audit explorer docs install/runtimes install/installers

.PHONY: lint-rust no-std lint-dependencies advisories lint-js lint-types sizes test-rust $(addprefix test-,$(NODE_SUITES)) fuzz mutants

lint: lint-rust no-std lint-dependencies lint-js lint-types
test: sizes test-rust $(addprefix test-,$(NODE_SUITES))

lint-rust: setup-rust
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets --all-features -- -D warnings
	cargo clippy --locked -p sailcheck-core -p sailcheck-wasm-edge -p sailcheck-filter --target wasm32-unknown-unknown -- -D warnings

no-std: setup-rust
	tools/no-std.sh $(TARGET)/no-std

lint-dependencies: setup-rust setup-cargo-deny
	cargo fetch --locked
	cargo deny --offline --locked check licenses bans sources

# It needs the network, and its result changes without a commit, so it is no part of `make test`.
advisories: setup-rust setup-node setup-cargo-deny ## Check the dependencies for known vulnerabilities
	cargo deny --locked check advisories
	npm audit

lint-js: $(NODE_MODULES)
	npx biome ci --error-on-warnings --colors=off

BENCH_MODULES := bench/js/node_modules/.package-lock.json

lint-types: $(JS_BUILT) $(call wasm,explorer) $(EXPLORER_TYPES) $(BENCH_MODULES) $(TEST_MODULES)
	npx tsc
	npx tsc --project examples
	npx tsc --project tools/js/tsconfig.next.json
	npx tsc --project js/explorer

sizes: $(JS_BUILT) $(FILTER) ## Hold the WebAssembly builds against their size limits
	@node tools/js/sizes.ts

# Some tests only wait for a time limit.
test-rust: export RUST_TEST_THREADS ?= 4
test-rust: setup-rust setup-valkey setup-protego
	cargo test --locked --no-fail-fast
	cargo test --locked -p sailcheck-filter --lib

$(addprefix test-,$(NODE_SUITES)): test-%: $(TEST_MODULES)
	node --test --test-reporter=spec --test-concurrency=2 'tests/$*/**/*.test.mjs'

export ISTIO_SCHEMAS := $(SAILCHECK_TOOLS)/istio-schemas.json

$(ISTIO_SCHEMAS): tools/filter/schemas.sh
	$< $@

# The last release, for the tests of an upgrade. tests/support/previous.mjs names it too.
PREVIOUS := bb73121
PREVIOUS_FILTER := $(TARGET)/$(PREVIOUS)/filter.wasm
PREVIOUS_COMMAND := $(TARGET)/$(PREVIOUS)/sailcheck

$(PREVIOUS_FILTER): | setup-rust
	tools/previous.sh $(PREVIOUS) filter $(abspath $(TARGET)) $@

$(PREVIOUS_COMMAND): | setup-rust
	tools/previous.sh $(PREVIOUS) command $(abspath $(TARGET)) $@

test-conformance: debug-command
test-docs: debug-command package $(PREVIOUS_COMMAND)
test-workers test-refresher: package
test-middleware: package debug-command
test-envoy: $(FILTER) debug-command setup-envoy $(ISTIO_SCHEMAS) $(PREVIOUS_FILTER)
test-bundle-delivery: package $(FILTER) debug-command setup-envoy
test-audit: debug-command setup-envoy setup-proxies
test-proxies: debug-command setup-proxies
test-limits: package $(FILTER) debug-command setup-envoy setup-valkey
test-explorer: $(EXPLORER)
test-install/runtimes: package setup-node20
# These leave every dependency compiled, so that the installers compile only our own crates.
test-install/installers: $(JS_BUILT) debug-command

# Checks that take too long for every commit. They need `cargo install --locked cargo-fuzz cargo-mutants`.

FUZZ_TARGETS ?= $(basename $(notdir $(wildcard tests/fuzz/targets/*.rs)))
FUZZ_SECONDS ?= 600
CORPUS := $(TARGET)/corpus

# The fuzzed crates have no `unsafe`, so a sanitizer would only slow them, and stable Rust suffices.
# A crash is easier to read with its symbols.
fuzz: export CARGO_PROFILE_RELEASE_LTO := off
fuzz: export CARGO_PROFILE_RELEASE_STRIP := false
fuzz: debug-command ## Fuzz each parser for ten minutes
	mkdir -p $(addprefix $(CORPUS)/,bundle $(FUZZ_TARGETS))
	$(TARGET)/debug/sailcheck compile --config tests/fuzz/seeds/config/site.toml --out $(CORPUS)/bundle/site 2>/dev/null
	for name in $(FUZZ_TARGETS); do \
	  cargo fuzz run --fuzz-dir tests/fuzz --sanitizer none --debug-assertions $$name $(CORPUS)/$$name \
	    $$(find tests/fuzz/seeds -name $$name -type d) \
	    -- -max_total_time=$(FUZZ_SECONDS) -timeout=10 -rss_limit_mb=512 -print_final_stats=1; \
	done

mutants: setup-rust ## Mutate the code that decides, and see that the tests notice
	@# A copy of the tree would have no ../shared beside it.
	cargo mutants --in-place
