# The README's commands, and the manual's references.

.PHONY: test-manual

test: test-manual

test-manual: debug-command $(TEST_MODULES)
	$(call node-test,manual)
