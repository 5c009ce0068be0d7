# The core and the command.

.PHONY: command debug-command lint-rust test-rust test-command no-std

build: command
lint: lint-rust no-std
test: test-rust test-command

command: setup-rust
	cargo build --locked --release -p sailcheck
	install -d dist && install $(TARGET)/release/sailcheck dist/sailcheck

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

.PHONY: bench-native test-bench-native workloads

bench: bench-native
test: test-bench-native

bench-native: setup-rust
	cargo run --locked --release --quiet -p sailcheck-bench -- verdicts
	cargo run --locked --release --quiet -p sailcheck-bench -- compiling

test-bench-native: setup-rust
	cargo run --locked --release --quiet -p sailcheck-bench -- quick >/dev/null

# The bundles and requests that the other benchmarks read.
WORKLOADS := $(TARGET)/workloads

workloads: setup-rust
	cargo run --locked --release --quiet -p sailcheck-bench -- workloads $(WORKLOADS) $(SCALES)
