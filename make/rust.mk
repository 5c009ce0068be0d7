# The core and the command.

.PHONY: command debug-command lint-rust test-rust test-command no-std

build: command
lint: lint-rust no-std
test: test-rust test-command

# Optimizing the command takes minutes, so the test of `make build` asks for a debug build in another place.
COMMAND ?= dist/sailcheck
COMMAND_BUILD ?= release

command: setup-rust
	cargo build --locked $(if $(filter release,$(COMMAND_BUILD)),--release) -p sailcheck
	install -d $(dir $(COMMAND)) && install $(TARGET)/$(COMMAND_BUILD)/sailcheck $(COMMAND)

# What the tests on other runtimes run.
debug-command: setup-rust
	cargo build --locked -p sailcheck

lint-rust: setup-rust
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets --all-features -- -D warnings
	cargo clippy --locked -p sailcheck-core -p sailcheck-wasm-edge -p sailcheck-filter --target wasm32-unknown-unknown -- -D warnings

test-rust: setup-rust
	cargo test --locked

test-command: debug-command $(TEST_MODULES)
	$(call node-test,conformance)

no-std: setup-rust
	scripts/no-std.sh $(TARGET)/no-std

.PHONY: bench-native test-bench-native workloads small-workloads

bench: bench-native
test: test-bench-native

bench-native: setup-rust
	cargo run --locked --release --quiet -p sailcheck-bench -- verdicts
	cargo run --locked --release --quiet -p sailcheck-bench -- compiling

test-bench-native: setup-rust
	cargo run --locked --quiet -p sailcheck-bench -- quick >/dev/null

# The bundles and requests that the other benchmarks read.
WORKLOADS := $(TARGET)/workloads

workloads: setup-rust
	cargo run --locked --release --quiet -p sailcheck-bench -- workloads $(WORKLOADS)

# Enough to see that they still run.
small-workloads: setup-rust
	cargo run --locked --quiet -p sailcheck-bench -- workloads $(WORKLOADS) catalogue base
