# The benchmarks. `make test` runs each for a moment, to see that it still works.

BENCHMARKS := native js envoy audit verify limits commands explorer

.PHONY: $(addprefix bench-,$(BENCHMARKS) refresher) $(addprefix test-bench-,$(BENCHMARKS))
.PHONY: workloads small-workloads baseline-filters skip-benchmarks

bench: sizes $(addprefix bench-,$(BENCHMARKS) refresher)

# They read real headers, lists and logs. In CI nothing is skipped, so there they fail without these.
ifneq ($(CI)$(wildcard ../shared/data),)
test: $(addprefix test-bench-,$(BENCHMARKS))
else
test: skip-benchmarks
endif

skip-benchmarks:
	@echo "SKIPPED the benchmarks ($(BENCHMARKS)): ../shared is absent"

# The bundles and requests that the benchmarks read.
WORKLOADS := $(TARGET)/workloads

workloads: setup-rust
	cargo run --locked --release --quiet -p sailcheck-bench -- workloads $(WORKLOADS)

small-workloads: setup-rust
	cargo run --locked --quiet -p sailcheck-bench -- workloads $(WORKLOADS) catalogue base

bench-native: setup-rust
	cargo run --locked --release --quiet -p sailcheck-bench -- verdicts
	cargo run --locked --release --quiet -p sailcheck-bench -- compiling
	cargo run --locked --release --quiet -p sailcheck-bench -- robots

test-bench-native: setup-rust
	cargo run --locked --quiet -p sailcheck-bench -- quick >/dev/null

$(BENCH_MODULES): bench/js/package-lock.json | setup-node
	cd bench/js && npm ci --ignore-scripts --no-audit --no-fund

bench-js: package $(TEST_MODULES) $(BENCH_MODULES) workloads
	@WORKLOADS=$(WORKLOADS) node bench/js/node.ts
	@WORKLOADS=$(WORKLOADS) node bench/js/workerd.ts

test-bench-js: package $(TEST_MODULES) $(BENCH_MODULES) small-workloads
	WORKLOADS=$(WORKLOADS) node bench/js/node.ts --quick >/dev/null
	WORKLOADS=$(WORKLOADS) node bench/js/workerd.ts --quick >/dev/null

BENCH_ENVOY := node bench/envoy/main.ts --baselines $(FILTER_OUTPUT)/examples --workloads $(WORKLOADS)

baseline-filters: setup-rust
	$(BUILD_FILTER) --examples

bench-envoy: $(FILTER) baseline-filters setup-node setup-envoy workloads
	$(BENCH_ENVOY)

test-bench-envoy: $(FILTER) baseline-filters setup-node setup-envoy small-workloads
	$(BENCH_ENVOY) --quick >/dev/null

bench-audit: command workloads setup-node
	node bench/audit/main.ts $(COMMAND) $(WORKLOADS)

test-bench-audit: debug-command small-workloads setup-node
	node bench/audit/main.ts $(TARGET)/debug/sailcheck $(WORKLOADS) --quick >/dev/null

bench-verify: command debug-command setup-node
	@node bench/verify/main.ts $(COMMAND)

test-bench-verify: debug-command setup-node
	node bench/verify/main.ts $(TARGET)/debug/sailcheck --quick >/dev/null

bench-limits: command debug-command package $(TEST_MODULES) $(BENCH_MODULES)
	@node bench/verify/limits.ts $(COMMAND)
	@node bench/js/middleware.ts $(COMMAND)

test-bench-limits: debug-command package $(TEST_MODULES) $(BENCH_MODULES)
	node bench/verify/limits.ts $(TARGET)/debug/sailcheck --quick >/dev/null
	node bench/js/middleware.ts $(TARGET)/debug/sailcheck --quick >/dev/null

bench-commands: command setup-node
	@node bench/commands/main.ts $(COMMAND)

test-bench-commands: debug-command setup-node
	node bench/commands/main.ts $(TARGET)/debug/sailcheck --quick >/dev/null

bench-explorer: $(EXPLORER) $(TEST_MODULES)
	@node bench/explorer/main.ts

test-bench-explorer: $(EXPLORER) $(TEST_MODULES)
	node bench/explorer/main.ts --quick >/dev/null

bench-refresher: js
	node bench/refresher/main.ts

docs/reference/performance.svg: docs/reference/performance.md bench/chart.ts | setup-node
	node bench/chart.ts $< > $@
