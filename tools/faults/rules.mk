# The fault campaign. FLIPS, SEED and SWEEP are common names, so they count only on make's command line.

FLIPS := 2000
SEED := 1
SWEEP :=
FAULT_OPTIONS := --flips $(FLIPS) --seed $(SEED) $(if $(filter-out 0,$(SWEEP)),--sweep)

.PHONY: faults
faults: build/stamps/faults

build/stamps/faults: $(wildcard $(addprefix tools/faults/*.,py cpp h)) $(SIM_SOURCES) \
		$(wildcard host/driver/*.[ch]) build/stamps/fault-options $(CLAIM_TOOLS) \
		$(call unrecorded,sim.faults) $(call unrecorded,sanity.faults)
	$(call shown_step,faults) python -m tools.faults $(FAULT_OPTIONS)
	@touch $@

build/stamps/fault-options: FORCE
	$(call fingerprint,echo $(FAULT_OPTIONS))
