# The linter and formatter on all JavaScript and TypeScript, and the type checker on the source.

.PHONY: lint-js

lint: lint-js

lint-js: $(NODE_MODULES)
	npx biome ci --error-on-warnings --colors=off
