# The driver, the simulator and the Python package. The package runs from its sources and compiles
# its libraries into build/host/native, so nothing is installed into the tools' cache.

DRIVER_SOURCES := $(wildcard host/driver/*.[ch] host/linux/*.[ch])
SIM_SOURCES := $(wildcard host/sim/*.cpp host/sim/*.h bluespec/verilog/*.v)
LINK_SOURCES := $(DRIVER_SOURCES) $(wildcard host/service/* host/link/*)
HOST_PYTHON := env PYTHONPATH=host/python python3

HOST_READY := build/stamps/host-$(TOOLS)
$(HOST_READY): $(DRIVER_SOURCES) $(SIM_SOURCES) host/python/k1core/_native.py build/bin/k1core \
		$(TOOLS_READY)
	$(call step,simulator) $(HOST_PYTHON) -m k1core --device sim selftest
	@touch $@

build/bin/k1core: host/k1core.sh.in $(TOOLS_READY)
	@mkdir -p $(@D) && sed 's/@TOOLS@/$(TOOLS)/' $< >$@.partial
	@chmod +x $@.partial && mv $@.partial $@

# As part of a plain `make`, it comes last: after the proofs of what it runs.
demo: $(HOST_READY) | $(if $(filter all,$(or $(MAKECMDGOALS),all)),prove equiv)
	$(call shown_step,demo) host/demo.sh build/demo

wheel: build/stamps/wheel
build/stamps/wheel: $(shell find host bluespec/verilog -type f -not -name '*.pyc') hls/k1_field.h \
		pyproject.toml README.md tools/wheel.py $(STOCK_READY) $(if $(wildcard build/wheels),,FORCE)
	$(call shown_step,wheel) $(HOST_PYTHON) -m tools.wheel build/wheels
	@touch $@

# These two run on the board, so they depend on neither the tools nor the build.
BOARD ?= pynq-z2

deploy:
	@host/board-python.sh -m k1core deploy "$(or $(MANIFEST),build/board/$(BOARD)/manifest.json)" \
		$(if $(filter-out 0,$(DRY_RUN)),--dry-run) $(if $(LOADER),--loader "$(LOADER)")

test-board:
	@host/board-python.sh -m host.board_claim $(if $(DEVICE),--device "$(DEVICE)")

.PHONY: lint-host
lint-host: build/stamps/lint-host-c build/stamps/lint-host-python

build/stamps/lint-host-c: host/lint-c.sh $(SIM_SOURCES) \
		$(shell find host tests/mbedtls tests/tls -name '*.[ch]') hls/k1_field.h $(MBEDTLS_READY)
	$(call step,lint-host-c) host/lint-c.sh build/host/lint
	@touch $@

build/stamps/lint-host-python: $(call python_in,host) pyproject.toml $(TOOLS_READY)
	$(call step,lint-host-python) env MYPYPATH=host/python mypy --python-version 3.10 \
		--cache-dir build/cache/mypy-host \
		--explicit-package-bases host/python/k1core $(wildcard host/bench*.py)
	@touch $@
