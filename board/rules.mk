# A board's bitstream, and the lint of the board design.

.PHONY: bitstream-withdraw vivado-flow
ifneq ($(filter bitstream bitstream-unproved,$(GOALS)),)
$(call require_choice,BOARD,$(BOARD_NAMES))
$(require_cores)
DESIGN := $(call design,-)
$(call require_choice,FLOW,open vivado)
BOARD_FLOWS := $(shell sed -n 's/^flows *=//p' board/boards/$(BOARD).toml | tr -c a-z ' ')
$(if $(filter $(FLOW),$(BOARD_FLOWS)),,$(error BOARD=$(BOARD) needs FLOW=$(strip $(BOARD_FLOWS))))

BUILT := $(if $(filter open,$(FLOW)),goal/built/$(BOARD)-$(DESIGN)-open,vivado-flow)
PUBLISH := $(PYTHON_HERE) -m board.bitstream $(BOARD) $(call design,$(COMMA)) $(FLOW)

# Without Vivado, that is the news; the proofs would only delay it.
bitstream: bitstream-withdraw $(if $(or $(filter open,$(FLOW)),$(shell command -v vivado)),prove equiv) $(BUILT)
	$(call shown_step,board-manifest) $(PUBLISH)

bitstream-unproved: bitstream-withdraw $(BUILT)
	$(call shown_step,board-manifest) $(PUBLISH) --allow-unproved
# The netlist's equivalence is a proof, so the manifest may report it too.
build/stamps/board-equivalence-$(DESIGN): private IF_IT_FAILS := $(if $(filter bitstream,$(GOALS)),,|| true)

# It comes first, so that whatever fails later, nothing is left that passes for this build's result.
bitstream-withdraw:
	@$(if $(filter built/$(BOARD)-$(DESIGN)-$(FLOW),$(DECLARED_GOALS)),,\
		$(error CORE=$(value CORE) is no design: a list has two or three cores, and no field accelerator. \
			The isolated signer is alone, and needs FLOW=open and a board file that gives its pins))
	@rm -rf $(addprefix build/board/$(BOARD)/,manifest.json k1core.* claims ip)

# Vivado is the user's own, so flow.sh runs outside the tool root.
vivado-flow: goal/built/$(BOARD)-$(DESIGN)-vivado
	@$(RUN) $(PYTHON_HERE) -m evidence current $(patsubst %,board-vivado-%-$(BOARD)-$(DESIGN),timing bitstream ip) || \
		tools/step.sh --show board-vivado-$(BOARD)-$(DESIGN) board/vivado/flow.sh $(BOARD) $(call design,$(COMMA)) $(RUN) $(PYTHON_HERE)
endif

build/stamps/board-netlist-checks-%: goal/netlist-% ;

lint: lint/board-design lint/board-netlist
lint/board-design: $(addprefix build/stamps/,calyx-fast isolated-soft-core isolated-firmware)
	$(call step,lint-board-design) $(PYTHON_HERE) -m board.sim.lint build/board/lint/design
lint/board-netlist: $(TOOLS_READY)
	$(call step,lint-board-netlist) verilator --lint-only -Wall board/netlist/block_ram.v
