# The middleware, every way to install, and the rules for dependencies.

.PHONY: lint-dependencies test-middleware test-runtimes test-installers

lint: lint-dependencies
test: test-middleware test-runtimes test-installers

lint-dependencies: setup-rust setup-cargo-deny
	cargo fetch --locked
	cargo deny --offline --locked check licenses bans sources

test-middleware: dist/sailcheck.tgz debug-command $(TEST_MODULES)
	$(call node-test,middleware)

test-runtimes: dist/sailcheck.tgz setup-node20 $(TEST_MODULES)
	$(call node-test,install/runtimes)

# The prerequisites leave every dependency compiled, so these builds compile only our own crates.
test-installers: $(JS_BUILT) debug-command $(TEST_MODULES)
	$(call node-test,install/installers)
