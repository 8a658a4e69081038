# The kit. It installs nothing, unless the HLS core's Verilog has to be made.

ifneq ($(filter ip,$(GOALS)),)
$(require_cores)
endif

ip: $(if $(filter hls,$(LISTED_CORES)),build/stamps/calyx-fast)
	@python3 -c 'import sys; sys.version_info >= (3, 11) or sys.exit("make ip needs Python 3.11")'
	@python3 -B -m board.kit build/ip $(call design,$(COMMA))

lint: lint/kit
lint/kit: $(TOOLS_READY)
	$(call step,lint-kit) sh -c 'python -m board.kit build/board/lint/kit bluespec && \
		cd build/board/lint/kit/k1core-bluespec && verilator --lint-only -Wall --timing \
		--top-module k1core_bluespec_bench lint.vlt -F k1core.f bench/*.v'
