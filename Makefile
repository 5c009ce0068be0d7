# `make help` lists the targets. Each sets up what it needs; see tools/setup.sh.

SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.NOTPARALLEL:

export SAILCHECK_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/sailcheck
export PATH := $(SAILCHECK_TOOLS)/rust/bin:$(SAILCHECK_TOOLS)/node/bin:$(PATH):$(SAILCHECK_TOOLS)/envoy/bin:$(SAILCHECK_TOOLS)/proxies/bin:$(SAILCHECK_TOOLS)/valkey/bin:$(SAILCHECK_TOOLS)/cargo-deny/bin

TARGET := $(or $(CARGO_TARGET_DIR),target)

.PHONY: help build test lint bench clean

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 16

build: ## Write the command, the npm package, the filter and the explorer to dist/
test: lint ## Run every check and test
lint: ## Run the formatters' checks, the linters and the type checker
bench: ## Run the benchmarks beside their peers

clean: ## Remove what was built
	rm -rf dist js/dist $(TARGET)

include tools/build.mk tools/check.mk tools/bench.mk tools/nginx.mk
