# Checks that take too long for every commit. They need `cargo install --locked cargo-fuzz cargo-mutants`.

.PHONY: fuzz mutants

FUZZ_TARGETS ?= $(basename $(notdir $(wildcard fuzz/targets/*.rs)))
FUZZ_SECONDS ?= 600
CORPUS := $(TARGET)/corpus

# The core has no `unsafe`, so a sanitizer would only slow it, and stable Rust suffices.
# A crash is easier to read with its symbols.
fuzz: export CARGO_PROFILE_RELEASE_LTO := off
fuzz: export CARGO_PROFILE_RELEASE_STRIP := false
fuzz: debug-command ## Fuzz each parser for ten minutes
	mkdir -p $(addprefix $(CORPUS)/,bundle $(FUZZ_TARGETS))
	$(TARGET)/debug/sailcheck compile --config fuzz/seeds/config/site.toml --out $(CORPUS)/bundle/site 2>/dev/null
	for name in $(FUZZ_TARGETS); do \
	  cargo fuzz run --sanitizer none --debug-assertions $$name $(CORPUS)/$$name $$(find fuzz/seeds -name $$name -type d) \
	    -- -max_total_time=$(FUZZ_SECONDS) -timeout=10 -rss_limit_mb=512 -print_final_stats=1; \
	done

mutants: setup-rust ## Mutate the verify half of the core, and see that the tests notice
	cargo mutants
