# The bare-metal example.

# The defaults are in board/firmware/__init__.py.
FIRMWARE_OPTIONS := $(addprefix --uart=,$(FIRMWARE_UART)) \
	$(addprefix --load-address=,$(FIRMWARE_ADDRESS)) \
	$(addprefix --core-address=,$(FIRMWARE_CORE_ADDRESS)) \
	$(addprefix --seed-address=,$(FIRMWARE_SEED_ADDRESS))
FIRMWARE_SOURCES := board/cores.py build/stamps/tools-mbedtls \
	$(wildcard board/firmware/*.* board/firmware/library/* $(patsubst %,host/%/*.[ch],driver log random))

firmware: build/stamps/firmware

build/stamps/firmware: $(FIRMWARE_SOURCES) build/stamps/firmware-options $(TOOLS_READY) \
		$(call unless_present,build/firmware/firmware.elf build/firmware/firmware.bin)
	@rm -f $@
	$(call shown_step,firmware) python -m board.firmware $(FIRMWARE_OPTIONS) build/firmware
	@touch $@

build/stamps/firmware-options: FORCE
	$(call fingerprint,echo $(FIRMWARE_OPTIONS))

lint: build/stamps/lint-firmware
build/stamps/lint-firmware: $(FIRMWARE_SOURCES) $(TOOLS_READY)
	$(call step,lint-firmware) python -m board.firmware.lint build/board/lint/firmware
	@touch $@
