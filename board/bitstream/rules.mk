# A board's bitstream. Each step has a stamp, which is also a target for running it alone:
#   board-netlist-CORE, then board-route-, board-timing- and board-pack-BOARD-CORE.

# These are common names (PYNQ sets BOARD), so they count only on make's command line.
BOARD := pynq-z2
CORE := bluespec
FLOW := open

BOARD_NAMES := $(sort $(basename $(notdir $(wildcard board/boards/*.toml))))
CORE_NAMES := bluespec hls
BITSTREAM := python -m board.bitstream

# $(call require_choice,VARIABLE,CHOICES) stops make unless the variable is one of the choices.
require_choice = $(if $(and $(filter 1,$(words $(value $(1)))),$(filter $(2),$(value $(1)))),,\
	$(error $(1)=$(value $(1)) is unknown; the choices are: $(2)))

.PHONY: bitstream-unproved bitstream-withdraw
ifneq ($(filter bitstream bitstream-unproved,$(MAKECMDGOALS)),)
$(call require_choice,BOARD,$(BOARD_NAMES))
$(call require_choice,CORE,$(CORE_NAMES))
$(call require_choice,FLOW,open vivado)
BOARD_FLOWS := $(shell sed -n 's/^flows *=//p' board/boards/$(BOARD).toml | tr -c a-z ' ')
$(if $(filter $(FLOW),$(BOARD_FLOWS)),,$(error BOARD=$(BOARD) needs FLOW=$(strip $(BOARD_FLOWS))))

BUILT_open := build/stamps/board-pack-$(BOARD)-$(CORE) build/stamps/board-netlist-checks-$(CORE)
BUILT_vivado := build/stamps/board-vivado-$(BOARD)-$(CORE)
# Without Vivado, that is the news; the proofs would only delay it.
BITSTREAM_PROOFS := $(if $(or $(filter open,$(FLOW)),$(shell command -v vivado)),prove equiv)

bitstream: bitstream-withdraw $(BITSTREAM_PROOFS) $(BUILT_$(FLOW))
	$(call shown_step,board-manifest) $(BITSTREAM) publish $(BOARD) $(CORE) $(FLOW)

bitstream-unproved: bitstream-withdraw $(BUILT_$(FLOW))
	$(call shown_step,board-manifest) $(BITSTREAM) publish --allow-unproved $(BOARD) $(CORE) $(FLOW)

# It comes first, so that whatever fails later, nothing is left that passes for this build's result.
bitstream-withdraw:
	@rm -rf $(addprefix build/board/$(BOARD)/,manifest.json k1core.* claims ip)
endif

# A stamp bears the time at which its step began, so an edit during the step repeats it.
begin_stamp = @mkdir -p $(@D) && rm -f $@ && touch $@.begun
end_stamp = @mv $@.begun $@
# Forces a rule if one of the files $(1) has been deleted from under its stamp.
unless_present = $(if $(filter-out $(wildcard $(1)),$(1)),FORCE)

BOARD_SHELL := $(wildcard board/rtl/*.v) board/cores.py
SOURCES_bluespec := $(BOARD_SHELL) $(VERILOG)
SOURCES_hls := $(BOARD_SHELL) $(HLS_BUS) $(HLS_RTL)

BOARD_FLOW := $(call python_in,board/flow) $(wildcard board/flow/anneal/*) $(CLAIM_TOOLS)
SYNTHESIS_CODE := board/bitstream/synthesis.py \
	$(addprefix board/flow/,synthesis.py carry_luts.py lone_adder.v faults.py netlist.py programs.py retime.py)
ROUTING_CODE := board/bitstream/route.py $(filter-out $(addprefix board/flow/,\
	report.py synthesis.py),$(filter board/flow/%,$(BOARD_FLOW)))
PACKING_CODE := $(filter-out %/manifest.py %/release.py %/sources.py,\
	$(call python_in,board/bitstream)) board/bitstream/k1core.dtso.j2 $(CLAIM_TOOLS)

# ROUTE_SEED, if given, overrides the board file's seed.
SEED_OPTION := $(if $(ROUTE_SEED),--seed "$$ROUTE_SEED")

# $(1) is a core.
define netlist_rules
build/board/netlist-$(1)/netlist.json: build/stamps/board-netlist-$(1) ;
build/stamps/board-netlist-$(1): $(SOURCES_$(1)) $(SYNTHESIS_CODE) $(TOOLS_READY) \
		$(call unless_present,$(addprefix build/board/netlist-$(1)/,netlist.json synthesis.json))
	$$(begin_stamp)
	$$(call step,$$(@F)) $(BITSTREAM) synthesise $(1)
	$$(end_stamp)
endef

# $(1) is a board, $(2) a core and $(3) their folder. Routing follows the netlist's contents and
# not its time, so a synthesis that changes nothing does not repeat it.
define open_flow_rules
build/stamps/board-settings-$(1)-$(2): build/stamps/board-netlist-$(2) FORCE
	$$(call fingerprint,$(RUN) $(BITSTREAM) route-settings $$(SEED_OPTION) $(1) $(2))

build/stamps/board-route-$(1)-$(2): build/stamps/board-settings-$(1)-$(2) $(ROUTING_CODE) \
		$(call unless_present,$(addprefix $(3)/,route.json routing.json design.fasm))
	$$(begin_stamp)
	$$(call step,$$(@F)) $(BITSTREAM) route $$(SEED_OPTION) $(1) $(2)
	$$(end_stamp)

build/stamps/board-timing-$(1)-$(2): build/stamps/board-route-$(1)-$(2) \
		build/stamps/board-netlist-$(2) $(BOARD_FLOW) board/bitstream/timing.py \
		$(call unless_present,$(3)/summary.json $(3)/claims/board.timing.json)
	$$(begin_stamp)
	$$(call shown_step,$$(@F)) $(BITSTREAM) timing $(1) $(2)
	$$(end_stamp)

build/stamps/board-pack-$(1)-$(2): build/stamps/board-timing-$(1)-$(2) board/boards/$(1).toml \
		$(PACKING_CODE) $(call unless_present,$(3)/claims/board.readback.json \
		$(addprefix $(3)/k1core.,bit bin dtso dtbo))
	$$(begin_stamp)
	$$(call step,$$(@F)) $(BITSTREAM) pack $(1) $(2)
	$$(end_stamp)
endef

$(foreach core,$(CORE_NAMES),$(eval $(call netlist_rules,$(core))) $(foreach board,$(BOARD_NAMES),\
	$(eval $(call open_flow_rules,$(board),$(core),build/board/open-$(board)-$(core)))))

include board/vivado/rules.mk
