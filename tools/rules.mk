# What every fragment shares: the tools, the step runner and the linters.

JOBS ?= $(shell nproc)
MAKEFLAGS += --jobs=$(JOBS) --no-builtin-rules
.DELETE_ON_ERROR:
.PHONY: FORCE

TOOLS ?= cache
export TOOLS
RUN := tools/toolchain/run.sh

# $(call step,NAME) COMMAND runs COMMAND with the tools, logged under NAME.
# A rule's target is a stamp or a file that appears last and whole, so a killed run is redone.
step = @mkdir -p $(@D) && tools/step.sh $(1) $(RUN)
shown_step = @mkdir -p $(@D) && tools/step.sh --show $(1) $(RUN)

# The Python files of the given folders.
python_in = $(shell find $(1) -name '*.py')

TOOLS_READY := build/stamps/tools-$(TOOLS)
tools: $(TOOLS_READY)
$(TOOLS_READY): tools/toolchain/packages.txt tools/toolchain/requirements.txt \
		$(if $(shell tools/toolchain/install.sh --missing),FORCE)
	@mkdir -p $(@D) && tools/step.sh tools tools/toolchain/install.sh
	$(call shown_step,tool-versions) python -m tools.versions
	@touch $@

CLAIM_TOOLS := tools/claims.py $(TOOLS_READY)
# Forces a rule if the claims whose ids start with $(1) have been deleted from under its stamp.
unrecorded = $(if $(wildcard build/claims/$(1)*json),,FORCE)

help:
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' Makefile | expand -t 11

clean:
	rm -rf build
