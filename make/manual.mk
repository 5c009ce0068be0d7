# The README's commands, and the manual's references and chart.

.PHONY: test-manual

test: test-manual

test-manual: debug-command $(TEST_MODULES)
	$(call node-test,manual)

docs/performance.svg: docs/performance.md bench/chart.ts | setup-node
	node bench/chart.ts $< > $@
