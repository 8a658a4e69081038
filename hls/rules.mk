# The HLS field accelerator. Calyx makes its RTL everywhere; TOOL=vitis runs Vitis HLS instead.

TOOL ?= calyx

.PHONY: hls-calyx hls-vitis
hls: hls-$(TOOL)
hls-calyx: build/stamps/calyx-fast hls-testbench
	@echo "The kernel's RTL is build/hls/rtl/k1_field.v. \`make equiv\` proves it equal to the C."

# It follows the test bench, which would otherwise race it for the `vitis.` claims.
hls-vitis: hls-testbench
	@tools/step.sh --show hls-vitis hls/vitis/flow.sh $(RUN) $(PYTHON_HERE)

lint: lint/hls-bus
lint/hls-bus: build/stamps/calyx-fast
	$(call step,lint-hls-bus) verilator --lint-only -Wall --top-module k1_field_axi \
		hls/bus/lint.vlt hls/bus/k1_field_axi.v build/hls/rtl/k1_field.v
