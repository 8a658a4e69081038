# Mbed TLS with the hooks. The Makefile beside this one builds it, here with the project's tools.

mbedtls: build/stamps/mbedtls

build/stamps/mbedtls: $(shell find host/mbedtls host/random -type f) $(LINK_SOURCES) $(HOST_READY) \
		$(MBEDTLS_READY) $(if $(wildcard build/mbedtls/sign),,FORCE)
	$(call step,mbedtls) env -u MAKEFLAGS make --jobs=$(JOBS) --file=host/mbedtls/Makefile
	@$(RUN) $(HOST_PYTHON) -c 'import shutil, k1core._native as native; \
		shutil.copy(native.simulator_library(), "build/mbedtls/libk1core-sim.so")'
	@touch $@
