# The engine. Its Verilog is committed, so only `make bluespec` needs the Bluespec compiler.

VERILOG := $(wildcard bluespec/verilog/*.v)

# bsc is the host's, so its folder joins the end of the tools' PATH.
bluespec: $(TOOLS_READY)
	$(call step,bluespec) sh -c 'PATH=$$PATH:$$1 python -m bluespec.generate' - \
		"$$(dirname "$$(command -v bsc || echo /none/bsc)")"

lint: build/stamps/lint-generated build/stamps/lint-verilog

build/stamps/lint-generated: $(shell find bluespec/* -not -path '*__pycache__*') $(call python_in,extracted) \
		host/driver/k1core_registers.h docs/registers.md $(TOOLS_READY)
	$(call step,lint-generated) python -m bluespec.generate --check
	@touch $@

# bsc declares a wire for every method and struct bit, used or not.
build/stamps/lint-verilog: $(VERILOG) $(TOOLS_READY)
	$(call step,lint-verilog) verilator --lint-only -Wall -Wno-UNUSEDSIGNAL -DBSV_NO_INITIAL_BLOCKS \
		--top-module mkK1Core $(VERILOG)
	@touch $@
