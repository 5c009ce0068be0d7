# The refresher on workerd, and the whole chain from a publisher to a verdict. The Rust tests run with `test-rust`.

.PHONY: test-refresher test-chain bench-refresher

test: test-refresher test-chain
bench: bench-refresher

test-refresher: dist/sailcheck.tgz $(TEST_MODULES)
	$(call node-test,refresher)

test-chain: dist/sailcheck.tgz filter debug-command setup-envoy $(TEST_MODULES)
	$(call node-test,chain)

bench-refresher: js
	node bench/refresher/main.ts
