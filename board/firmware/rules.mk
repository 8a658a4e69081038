# The bare-metal example, and the lint of the board design that its tests run against.

# The defaults are in board/firmware/__init__.py.
FIRMWARE_OPTIONS := $(addprefix --uart=,$(FIRMWARE_UART)) \
	$(addprefix --load-address=,$(FIRMWARE_ADDRESS)) \
	$(addprefix --core-address=,$(FIRMWARE_CORE_ADDRESS)) \
	$(addprefix --seed-address=,$(FIRMWARE_SEED_ADDRESS))
FIRMWARE_SOURCES := board/cores.py $(MBEDTLS_READY) \
	$(wildcard board/firmware/*.* board/firmware/library/* $(patsubst %,host/%/*.[ch],driver log random))

firmware: build/stamps/firmware

build/stamps/firmware: $(FIRMWARE_SOURCES) build/stamps/firmware-options $(TOOLS_READY) \
		$(if $(word 2,$(wildcard build/firmware/firmware.elf build/firmware/firmware.bin)),,FORCE)
	@rm -f $@
	$(call shown_step,firmware) python -m board.firmware $(FIRMWARE_OPTIONS) build/firmware
	@touch $@

build/stamps/firmware-options: FORCE
	$(call fingerprint,echo $(FIRMWARE_OPTIONS))

build/stamps/test: docs/firmware.md

.PHONY: lint-board
lint: lint-board
lint-board: build/stamps/lint-firmware build/stamps/lint-board-design

build/stamps/lint-firmware: $(FIRMWARE_SOURCES) $(TOOLS_READY)
	$(call step,lint-firmware) python -m board.firmware.lint build/board/lint/firmware
	@touch $@

build/stamps/lint-board-design: $(wildcard board/rtl/* board/sim/*.* bluespec/verilog/*.v) \
		board/axi3.py board/cores.py board/firmware/__init__.py host/driver/k1core.h $(HLS_BUS) \
		$(HLS_RTL) $(TOOLS_READY)
	$(call step,lint-board-design) python -m board.sim.lint build/board/lint/design
	@touch $@
