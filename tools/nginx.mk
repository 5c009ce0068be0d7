# The nginx module and the Debian package. Only these need nginx's headers and libclang.

# nginx's source tree, or the headers of Debian's nginx-dev.
NGINX_SOURCE ?= /usr/share/nginx/src

NGINX_MODULE := dist/ngx_http_sailcheck_module.so
NGINX_COPY := $(TARGET)/nginx/source
NGINX_MANIFEST := --manifest-path nginx-module/Cargo.toml
# The tests and the linter take the release build too, so that the bindings' generator is compiled once.
nginx-cargo = NGINX_BUILD_DIR=$(abspath $(NGINX_COPY))/objs \
  cargo $(1) --locked --release $(NGINX_MANIFEST) --target-dir $(TARGET)/nginx

.PHONY: nginx-headers nginx-module deb lint-nginx-files lint-nginx advisories-nginx
.PHONY: test-nginx-module bench-nginx test-bench-nginx skip-nginx

nginx-headers:
	@nginx-module/configure.sh $(NGINX_SOURCE) $(NGINX_COPY)

# No `setup-rust`: it would ask for the wasm32 target, which a machine that only runs nginx does not need.
nginx-module: nginx-headers ## Write the nginx module to dist/; NGINX_SOURCE=FOLDER names nginx's source tree
	$(call nginx-cargo,build)
	install -d dist && install -m 644 $(TARGET)/nginx/release/libngx_http_sailcheck_module.so $(NGINX_MODULE)

deb: command nginx-module ## Write a Debian package with the command, its systemd unit and the nginx module to dist/
	tools/deb/build.sh $(COMMAND) $(NGINX_MODULE) $(NGINX_COPY) dist

lint: lint-nginx-files
advisories: advisories-nginx

# What can be checked without nginx. deny.toml also lists licences that only the workspace meets.
# After a change to the core's dependencies, run: cargo update --workspace --manifest-path nginx-module/Cargo.toml
lint-nginx-files: setup-rust setup-cargo-deny
	cargo fmt $(NGINX_MANIFEST) --check
	cargo fetch --locked $(NGINX_MANIFEST)
	cargo deny --offline --locked $(NGINX_MANIFEST) check --allow license-not-encountered \
	  --allow license-exception-not-encountered licenses sources

advisories-nginx: setup-rust setup-cargo-deny
	cargo deny --locked $(NGINX_MANIFEST) check advisories

HAS_LIBCLANG := $(LIBCLANG_PATH)$(wildcard /usr/lib/llvm-*/lib/libclang*.so* /usr/lib*/libclang.so*)

# In CI nothing is skipped, so there they fail without these.
ifneq ($(CI)$(and $(wildcard $(NGINX_SOURCE)/src/core/nginx.h),$(HAS_LIBCLANG)),)
lint: lint-nginx
test: test-nginx-module test-bench-nginx
test-docs: nginx-module
bench: bench-nginx
else
lint test bench: skip-nginx
endif

skip-nginx:
	@echo "SKIPPED the nginx module's linter, tests and benchmark: nginx-dev or libclang-dev is absent"

lint-nginx: setup-rust nginx-headers
	$(call nginx-cargo,clippy) -- -D warnings

# A failed start must not leave a file waiting for the servers that did start.
NGINX_TESTS := node --test --test-reporter=spec --test-concurrency=2 --test-force-exit

test-nginx-module: debug-command nginx-module $(TEST_MODULES)
	$(NGINX_TESTS) 'tests/nginx-module/*.test.mjs'
	VALGRIND=1 $(NGINX_TESTS) tests/nginx-module/{existing-site,outages,requests,rules}.test.mjs

bench-nginx: command debug-command nginx-module $(TEST_MODULES)
	@node bench/nginx/main.ts $(COMMAND)

test-bench-nginx: debug-command nginx-module $(TEST_MODULES)
	node bench/nginx/main.ts $(TARGET)/debug/sailcheck --quick >/dev/null
