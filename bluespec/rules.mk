# The engine. Its Verilog is committed, so only `make bluespec` needs the Bluespec compiler.

# bsc is the host's own, so it runs outside the tool root.
bluespec: $(TOOLS_READY)
	@command -v bsc >/dev/null || { echo "bsc is not on PATH. Install the Bluespec compiler," \
		"release 2025.07, from https://github.com/B-Lang-org/bsc" >&2; exit 1; }
	$(call step,bluespec-prepare) python -m bluespec.generate prepare
	@tools/step.sh bluespec-compile sh -c 'cd build/bluespec && xargs bsc <arguments'
	$(call step,bluespec-collect) python -m bluespec.generate collect

lint: lint/bluespec lint/verilog
lint/bluespec: $(TOOLS_READY)
	$(call step,lint-bluespec) python -m bluespec.generate check

# bsc declares a wire for every method and struct bit, used or not.
lint/verilog: $(TOOLS_READY)
	$(call step,lint-verilog) verilator --lint-only -Wall -Wno-UNUSEDSIGNAL \
		--top-module mkK1Core bluespec/verilog/*.v
