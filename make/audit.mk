# `sailcheck audit`: its page in a browser, the logs of a real Envoy, and its benchmark. `test-rust` has the rest.

.PHONY: test-audit test-bench-audit bench-audit

test: test-audit test-bench-audit
bench: bench-audit

test-audit: debug-command $(TEST_MODULES) setup-envoy
	$(call node-test,audit)

test-bench-audit: debug-command small-workloads setup-node
	node bench/audit/main.ts $(TARGET)/debug/sailcheck $(WORKLOADS) --quick >/dev/null

bench-audit: command workloads setup-node
	node bench/audit/main.ts $(COMMAND) $(WORKLOADS)
