# The engine. Its Verilog is committed, so only `make bluespec` needs the Bluespec compiler.

VERILOG := $(wildcard bluespec/verilog/*.v)

# bsc is the host's, so its folder joins the end of the tools' PATH.
bluespec: $(TOOLS_READY)
	$(call step,bluespec) sh -c 'PATH=$$PATH:$$1 python -m bluespec.generate' - \
		"$$(dirname "$$(command -v bsc || echo /none/bsc)")"
