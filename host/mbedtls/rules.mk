# Mbed TLS with the hooks. The Makefile beside this one builds it, here with the project's tools.

mbedtls: build/stamps/mbedtls

build/stamps/mbedtls: $(call files_in,$(addprefix host/,mbedtls random service link)) $(HOST_READY) \
		build/stamps/tools-mbedtls $(call unless_present,build/mbedtls/sign)
	$(call step,mbedtls) env -u MAKEFLAGS make --jobs=$(JOBS) --file=host/mbedtls/Makefile
	@$(RUN) $(PYTHON_HERE) -c 'import shutil; from k1core import _curves, _native; \
		[shutil.copy(_native.simulator_library(curve), \
		f"build/mbedtls/libk1core-{_native.simulator_name(curve)}.so") for curve in _curves.CURVES]'
	@touch $@
