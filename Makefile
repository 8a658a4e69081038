# k1core. `make help` lists the targets; each folder's rules.mk says how they are built.

.DEFAULT_GOAL := all
.PHONY: all check help tools extract prove equiv test lint bluespec hls firmware demo bench clean
.PHONY: bitstream deploy test-board mutate audit audit-check audit-sign cycles soundness performance
.PHONY: mbedtls provider test-mbedtls test-tls soak-tls wheel

all: extract prove equiv hls-testbench cycles demo ## Install the tools, prove, sign in simulation, then audit
check: lint prove equiv test test-mbedtls test-tls cycles faults ## Everything that CI runs, then the audit

tools:    ## Install the tools into the cache (TOOLS=system uses PATH instead)
extract:  ## Import Fiat-Crypto as C (FIAT_C=dir takes your own) and generate the kernels
prove:    ## Coq on the extracted C and the microcode; CBMC on that C and the drivers
equiv:    ## SymbiYosys: the Verilog follows the C and the sequencer's model, and keeps its secrets
audit:    ## The report on the recorded checks, in build/audit (RELEASE=1 requires BOARD's bitstream)
audit-check: ## Whether a REPORT still matches its SOURCES and MANIFEST (PUB=key checks its signatures)
audit-sign: ## Sign the report and the manifest with the private key in the file KEY
mutate:   ## Plant 200 and more machine-chosen bugs, and see which check catches each
test:     ## The test suite (K1CORE_VECTORS=dir adds the public vectors)
test-mbedtls: ## Mbed TLS with the core's hooks, against its own software
test-tls: ## TLS 1.2 through the provider, against unmodified OpenSSL
soak-tls: ## 1,000 handshakes from 8 clients at once, and the core's cycles for each
lint:     ## Linters, and whether the committed generated files are current
bluespec: ## Regenerate the committed Verilog (needs bsc on PATH)
soundness: ## Regenerate the tables of docs/soundness.md
hls:      ## The HLS field accelerator, through Calyx (TOOL=vitis runs Vitis HLS)
bitstream: ## Prove, then build for BOARD=pynq-z2 (CORE=bluespec|hls, FLOW=open|vivado)
bitstream-unproved: ## The same without running the proofs; the manifest says which do not hold
firmware: ## The bare-metal Cortex-A9 example (FIRMWARE_UART=1 for the other UART)
mbedtls:  ## Mbed TLS 3.6 with the core's hooks, and its example, in build/mbedtls
provider: ## The OpenSSL 3 provider, and the gateway example, in build/openssl
wheel:    ## The package for a board, compiled for armv7l, with all it needs, in build/wheels
deploy:   ## On the board: load BOARD's built design and test it (DRY_RUN=1 only checks)
test-board: ## On the board: known answers and benchmark on DEVICE, recorded as a claim
demo:     ## Sign a file on the simulated core and have OpenSSL verify it
cycles:   ## Run each command once on the simulated core, and record its cycles
faults:   ## Flip single bits while the core signs, in both modes (FLIPS=2000 SEED=1; SWEEP=1 adds more)
bench:    ## Cycles, resources and clock, against libsecp256k1 and Mbed TLS on the ARM
performance: ## Regenerate the tables and plot of docs/performance.md from the last `make bench`
clean:    ## Remove build/; the tool cache stays
help:     ## This list

include tools/rules.mk
include extracted/rules.mk
include bluespec/rules.mk
include hls/rules.mk
include proofs/rules.mk
include formal/rules.mk
include board/bitstream/rules.mk
include board/netlist/rules.mk
include board/firmware/rules.mk
include host/rules.mk
include host/mbedtls/rules.mk
include host/openssl/rules.mk
include tests/rules.mk
include tools/bench/rules.mk
include tools/faults/rules.mk
include tools/audit/rules.mk
