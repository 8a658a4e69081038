# The test suite. It reruns when any source changes, or the folder of public vectors does.

export K1CORE_VECTORS
TESTED := $(shell find bluespec board docs/registers.md extracted formal hls host proofs tests tools pyproject.toml \
	-type f -not -name '*.pyc')

test: build/stamps/test

build/stamps/test: $(TESTED) $(EXTRACTED) $(HOST_READY) $(MBEDTLS_READY) build/stamps/vectors \
		build/stamps/wheel docs/board.md docs/deploy.md docs/log.md
	$(call shown_step,test) pytest --ignore=tests/mbedtls --ignore=tests/tls
	@touch $@

test-mbedtls: build/stamps/test-mbedtls
build/stamps/test-mbedtls: $(wildcard tests/*.py tests/mbedtls/*.* tests/host/standin/*.*) \
		build/stamps/mbedtls
	$(call shown_step,test-mbedtls) pytest tests/mbedtls
	@touch $@

test-tls: build/stamps/test-tls
build/stamps/test-tls: $(wildcard tests/*.py tests/tls/*.* tests/host/standin/*.*) docs/tls.md \
		build/stamps/provider $(STOCK_READY)
	$(call shown_step,test-tls) pytest tests/tls
	@touch $@

soak-tls: build/stamps/provider
	$(call shown_step,soak-tls) python -m tests.tls.soak

build/stamps/vectors: FORCE
	$(call fingerprint,printf '%s\n' "$$K1CORE_VECTORS")
