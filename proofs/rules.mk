# The Coq proofs about the extracted C and the microcode.

prove: $(addprefix build/stamps/coq-,theorems recheck bugs)

build/stamps/coq-theorems: $(EXTRACTED) $(FRONT_END) $(CLAIM_TOOLS) proofs/assumptions.txt \
		$(wildcard bluespec/verilog/k1_*.v) \
		$(shell find proofs -name '*.v') $(filter-out %bugs.py,$(call python_in,proofs)) \
		$(call unrecorded,coq.field.)
	$(call shown_step,coq-theorems) python -m proofs theorems
	@touch $@

build/stamps/coq-recheck: build/stamps/coq-theorems $(call unrecorded,coq.recheck)
	$(call step,coq-recheck) python -m proofs recheck
	@touch $@

build/stamps/coq-bugs: build/stamps/coq-theorems $(wildcard proofs/*bugs.py) formal/bug.py \
		$(call unrecorded,sanity.coq.)
	$(call step,coq-bugs) python -m proofs bugs
	@touch $@
