# CBMC on the two C drivers.

prove: build/stamps/cbmc-driver build/stamps/cbmc-field-driver

build/stamps/cbmc-driver: $(wildcard host/driver/*.[ch]) $(call unrecorded,cbmc.driver.)
build/stamps/cbmc-field-driver: $(wildcard host/field/*.[ch]) host/driver/k1core.h hls/k1_field.h \
		$(call unrecorded,cbmc.field-driver.)
build/stamps/cbmc-driver build/stamps/cbmc-field-driver: build/stamps/%: \
		$(call python_in,formal/driver) $(wildcard formal/driver/harness/*) board/cores.py \
		formal/cbmc.py formal/bug.py formal/parallel.py $(CLAIM_TOOLS)
	$(call step,$*) python -m formal.driver $(*:cbmc-%=%)
	@touch $@
