# CBMC on the extracted C, and SymbiYosys on the Verilog against that C.

FORMAL := $(wildcard formal/templates/*) formal/bug.py formal/parallel.py formal/sby.py $(CLAIM_TOOLS)

prove: $(addprefix build/stamps/cbmc-,fiat_p fiat_n kernels k1_field)

build/stamps/cbmc-k1_field: $(HLS_C)
build/stamps/cbmc-%: build/extracted/%.c build/extracted/k1_types.h formal/cbmc.py $(FORMAL) \
		$(call unrecorded,cbmc.)
	$(call step,cbmc-$*) python -m formal.cbmc $*
	@touch $@

include formal/driver/rules.mk

EQUIVALENCES += $(addprefix build/stamps/equiv-,multiplier adder inverter hls-fast hls-small axi-bluespec axi-hls)

build/stamps/equiv-multiplier: bluespec/verilog/mkMultiplier.v $(wildcard bluespec/verilog/module_mul_*.v)
build/stamps/equiv-adder: bluespec/verilog/mkAdder.v $(wildcard bluespec/verilog/module_add_*.v)
build/stamps/equiv-inverter: bluespec/verilog/mkInverter.v $(wildcard bluespec/verilog/module_inv_*.v)
build/stamps/equiv-%: $(KERNELS) $(FRONT_END) $(FORMAL) $(call python_in,formal/equiv extracted/kernels) \
		$(call unrecorded,equiv.bluespec.)
	$(call step,equiv-$*) python -m formal.equiv $*
	@touch $@

HLS_PROOF := $(HLS_C) $(FRONT_END) $(FORMAL) $(call python_in,formal/hls) extracted/analysis.py

build/stamps/equiv-hls-fast: $(HLS_RTL) $(HLS_PROOF) $(call unrecorded,equiv.hls.fast)
	$(call step,equiv-hls-fast) python -m formal.hls fast $(<D) --plant-bugs
	@touch $@

build/stamps/equiv-hls-small: $(HLS_SMALL_RTL) $(HLS_PROOF) $(call unrecorded,equiv.hls.small)
	$(call step,equiv-hls-small) python -m formal.hls small $(<D)
	@touch $@

build/stamps/equiv-axi-bluespec: bluespec/verilog/mkK1Core.v bluespec/verilog/mkEngine.v
build/stamps/equiv-axi-hls: $(HLS_BUS) $(HLS_RTL)
build/stamps/equiv-axi-%: $(wildcard board/rtl/*.v) board/axi3.py board/cores.py formal/axi.py \
		$(FORMAL) $(call unrecorded,formal.axi)
	$(call step,equiv-axi-$*) python -m formal.axi $*
	@touch $@

include formal/sequencer/rules.mk

include formal/isolation/rules.mk

# RTL and TOP are common names, so they count only on make's command line.
ifeq ($(origin RTL),command line)
equiv: $(HLS_PROOF)
	$(call shown_step,equiv-hls-user) python -m formal.hls \
		$(if $(filter command,$(origin TOP)),--top "$$TOP") -- user "$$RTL"
else
equiv: $(EQUIVALENCES)
endif

# These count only on make's command line too: $(call mutate_option,OPTION,VARIABLE).
mutate_option = $(if $(filter command,$(origin $(2))),--$(1) "$$$(2)")
MUTATE = env PYTHON_CPU_COUNT=$(JOBS) python -m formal.mutate $(call mutate_option,seed,MUTATE_SEED)

# Each verdict is kept with the hashes of what it read, so these have no stamp.
.PHONY: mutate-sample
mutate mutate-sample: build/stamps/coq-theorems $(HLS_RTL)
mutate:
	$(call shown_step,mutate) $(MUTATE) \
		$(call mutate_option,count,MUTATE_COUNT) $(call mutate_option,only,MUTANT)

check: mutate-sample
mutate-sample:
	$(call step,mutate-sample) $(MUTATE) --sample
