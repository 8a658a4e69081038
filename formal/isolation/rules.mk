# SymbiYosys on two copies of the core: its timing, what its bus shows, and its wiping.

EQUIVALENCES += build/stamps/equiv-isolation

build/stamps/equiv-isolation: $(wildcard bluespec/verilog/*.v formal/isolation/templates/*) \
		$(call python_in,formal/isolation bluespec/microcode) bluespec/regmap/registers.toml \
		$(FORMAL) $(call unrecorded,formal.timing) $(call unrecorded,formal.key-isolation.)
	$(call step,equiv-isolation) python -m formal.isolation
	@touch $@
