# The tools and packages that the other rules need.

setup-%:
	@scripts/setup.sh $*

NODE_MODULES := node_modules/.package-lock.json
TEST_MODULES := tests/node_modules/.package-lock.json

# The root package's own `prepare` script builds it, which is make's job here.
$(NODE_MODULES): package-lock.json | setup-node
	npm ci --ignore-scripts --no-audit --no-fund

$(TEST_MODULES): tests/package-lock.json | setup-node
	cd tests && npm ci --no-audit --no-fund
