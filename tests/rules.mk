# The test suite. tests/checks.py says when each area runs; these are the builds that some need.

export K1CORE_VECTORS

test: goal/test hls-testbench
# Each test-AREA of the Makefile. test-board is no area here: it runs on a board.
$(filter-out test-board,$(shell sed -n 's/^\(test-[a-z]*\):.*/\1/p' Makefile)): %: goal/%

# With the same prerequisites, the areas start in their order.
$(filter build/stamps/test-%,$(STEPS)): $(HOST_READY) \
	$(addprefix build/stamps/,calyx-fast tools-mbedtls tools-arm)
build/stamps/test-proofs: build/stamps/coq-theorems
build/stamps/test-mbedtls: build/stamps/mbedtls
build/stamps/test-install: build/stamps/wheel
build/stamps/test-tls: build/stamps/provider build/stamps/tools-stock
build/stamps/test-held: $(addprefix build/stamps/,provider pkcs11 psa)

soak-held: build/stamps/provider
	$(call shown_step,soak-held) $(PYTHON_HERE) -m tests.held.soak

soak-tls: build/stamps/provider
	$(call shown_step,soak-tls) python -m tests.tls.soak
