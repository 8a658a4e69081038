# SymbiYosys on the hash unit, the sequencer and the core, against their models in Coq.

EQUIVALENCES += build/stamps/equiv-sha256 build/stamps/equiv-sequencer

MODEL_PROOF := $(call python_in,formal/sequencer extracted/kernels) $(wildcard formal/sequencer/templates/*) \
	bluespec/microcode/isa.py bluespec/regmap/registers.toml proofs/Spec/Sha256.v $(FORMAL)

build/stamps/equiv-sha256: bluespec/verilog/mkSha256.v $(MODEL_PROOF) $(call unrecorded,equiv.sha256)
	$(call step,equiv-sha256) python -m formal.sequencer sha256
	@touch $@

build/stamps/equiv-sequencer: proofs/Spec/Instructions.v proofs/Spec/Sequencer.v $(MODEL_PROOF) \
		$(patsubst %,bluespec/verilog/mk%.v,K1Core Engine Fetch RegisterFile Digits) \
		$(wildcard bluespec/verilog/k1_*.v) $(call unrecorded,equiv.sequencer.)
	$(call step,equiv-sequencer) python -m formal.sequencer sequencer
	@touch $@
