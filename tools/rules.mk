# What every fragment shares: the tools, the step runner and the linters.

# A user's text reaches the audit as AUDIT_NAME, expanded by neither make nor a shell. This comes
# before any $(shell), for which make expands the variables of its command line.
$(foreach name,REPORT SOURCES MANIFEST PUB KEY RELEASE,\
	$(eval unexport $(name))$(eval override export AUDIT_$(name) := $$(value $(name))))
unexport BOARD

JOBS ?= $(shell nproc)
MAKEFLAGS += --jobs=$(JOBS) --no-builtin-rules
.DELETE_ON_ERROR:
.PHONY: FORCE

TOOLS ?= cache
export TOOLS
RUN := tools/toolchain/run.sh

# $(call step,NAME) COMMAND runs COMMAND with the tools, logged under NAME.
# A rule's target is a stamp or a file that appears last and whole, so a killed run is redone.
# For the steps that the audit rests on, tools/audit/rules.mk defines `watch`.
step = @mkdir -p $(@D) && $(watch) tools/step.sh $(1) $(RUN)
shown_step = @mkdir -p $(@D) && $(watch) tools/step.sh --show $(1) $(RUN)

# $(call fingerprint,COMMANDS) keeps their output as the target, touching it only if it differs.
fingerprint = @mkdir -p $(@D) && { $(1); } >$@.new && { cmp -s $@.new $@ && rm $@.new || mv $@.new $@; }

# The Python files of the given folders.
python_in = $(shell find $(1) -name '*.py')

TOOLS_READY := build/stamps/tools-$(TOOLS)
tools: $(TOOLS_READY)
$(TOOLS_READY): tools/toolchain/packages.txt tools/toolchain/requirements.txt \
		$(if $(shell tools/toolchain/install.sh --missing),FORCE)
	@mkdir -p $(@D) && tools/step.sh tools tools/toolchain/install.sh
	$(call shown_step,tool-versions) python -m tools.versions
	@touch $@

# Mbed TLS's source, for the firmware and the hooks. K1CORE_MBEDTLS may name your own.
export K1CORE_MBEDTLS
MBEDTLS_READY := build/stamps/tools-mbedtls
$(MBEDTLS_READY): build/stamps/mbedtls-choice $(TOOLS_READY) \
		$(if $(shell tools/toolchain/install.sh --missing-mbedtls),FORCE)
	@tools/step.sh tools-mbedtls tools/toolchain/install.sh --mbedtls
	@touch $@

build/stamps/mbedtls-choice: FORCE
	$(call fingerprint,printf '%s\n' "$$K1CORE_MBEDTLS")

# What stands for a board's stock image, for the wheel and its tests.
STOCK_READY := build/stamps/tools-stock
$(STOCK_READY): $(TOOLS_READY) $(if $(shell tools/toolchain/install.sh --missing-stock),FORCE)
	@tools/step.sh tools-stock tools/toolchain/install.sh --stock
	@touch $@

CLAIM_TOOLS := tools/claims.py $(TOOLS_READY)
# Forces a rule if the claims whose ids start with $(1) have been deleted from under its stamp.
unrecorded = $(if $(wildcard build/claims/$(1)*json),,FORCE)

PYTHON_SOURCE := bluespec board extracted formal hls proofs tools
SCRIPTS := .ci/run $(shell find host tools -name '*.sh' -o -name '*.sh.in')

lint: lint-host $(addprefix build/stamps/lint-,ruff mypy shell)

build/stamps/lint-ruff: $(call python_in,$(PYTHON_SOURCE) host tests) pyproject.toml $(TOOLS_READY)
	$(call step,lint-ruff) sh -c 'ruff check "$$@" && ruff format --check "$$@"' - \
		$(PYTHON_SOURCE) host tests
	@touch $@

build/stamps/lint-mypy: $(call python_in,$(PYTHON_SOURCE) host) pyproject.toml $(TOOLS_READY)
	$(call step,lint-mypy) env MYPYPATH=host/python mypy $(PYTHON_SOURCE)
	@touch $@

build/stamps/lint-shell: $(SCRIPTS) $(TOOLS_READY)
	$(call step,lint-shell) shellcheck --external-sources $(SCRIPTS)
	@touch $@

help:
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' Makefile | expand -t 20

clean:
	rm -rf build
