# The engine and the field core. Their Verilog is committed, so only `make bluespec` needs bsc.

.PHONY: bluespec/bsc bluespec/c bluespec/compile-engine bluespec/compile-field
bluespec: bluespec/compile-engine bluespec/compile-field

bluespec/bsc: $(TOOLS_READY)
	@command -v bsc >/dev/null || { echo "bsc is not on PATH. Install the Bluespec compiler," \
		"release 2025.07, from https://github.com/B-Lang-org/bsc" >&2; exit 1; }

# This is not goal/extract, which like every check waits for `make bluespec` to end.
bluespec/compile-field: bluespec/c
bluespec/c: bluespec/bsc
	$(call step,extract) $(PYTHON_HERE) -m evidence run extract

# bsc is the host's own, so it runs outside the tool root.
bluespec/compile-engine bluespec/compile-field: bluespec/compile-%: bluespec/bsc
	$(call step,bluespec-prepare-$*) python -m bluespec.generate prepare $*
	@tools/step.sh bluespec-compile-$* sh -c 'cd build/bluespec/$* && xargs bsc <arguments'
	$(call step,bluespec-collect-$*) python -m bluespec.generate collect $*

lint: lint/bluespec-engine lint/bluespec-field lint/verilog
lint/bluespec-field: goal/extract
lint/bluespec-engine lint/bluespec-field: lint/bluespec-%: $(TOOLS_READY)
	$(call step,lint-bluespec-$*) python -m bluespec.generate check $*

# bsc declares a wire for every method and struct bit, used or not.
lint/verilog: $(TOOLS_READY)
	$(call step,lint-verilog) verilator --lint-only -Wall -Wno-UNUSEDSIGNAL \
		--top-module mkK1Core bluespec/verilog/*.v
	$(call step,lint-verilog-field) verilator --lint-only -Wall -Wno-UNUSEDSIGNAL \
		bluespec/field/verilog/*.v
