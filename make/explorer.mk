# The explorer: static files in dist/explorer/.

.PHONY: explorer lint-explorer test-explorer explorer-screenshot

EXPLORER := dist/explorer/index.html

build: $(EXPLORER)
lint: lint-explorer
test: test-explorer

$(EXPLORER): $(call wasm,explorer) $(shell find js/explorer -type f) $(NODE_MODULES)
	node js/explorer/scripts/build.ts $(@D)

explorer: $(EXPLORER) ## Serve the explorer on this machine; PORT=N picks the port
	node js/explorer/scripts/serve.ts $(<D) $(PORT)

lint-explorer: $(call wasm,explorer) $(NODE_MODULES)
	npx tsc --project js/explorer

test-explorer: $(EXPLORER) $(TEST_MODULES)
	$(call node-test,explorer)

explorer-screenshot: $(EXPLORER) $(TEST_MODULES)
	node tests/explorer/screenshot.mjs docs/explorer.png
	pngquant --force --strip --nofs --output docs/explorer.png docs/explorer.png
