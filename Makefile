# k1core. `make help` lists the targets; each folder's rules.mk says how they are built.

.DEFAULT_GOAL := all

all: extract prove equiv hls-testbench cycles demo ## Install the tools, prove, sign in simulation, then audit
check: lint prove equiv test test-proofs test-install test-mbedtls test-tls test-held test-wide test-several test-isolated test-kit cycles faults mutate-sample ## Everything that CI runs, then the audit (CORE=wide adds that core's proofs)

tools:    ## Install the tools into the cache (TOOLS=system uses PATH instead)
extract:  ## Import Fiat-Crypto as C (FIAT_C=dir takes your own) and generate the kernels
prove:    ## Coq on the extracted C and the microcode; CBMC on that C and the drivers (CORE=p256 adds that curve's)
equiv:    ## SymbiYosys: the Verilog follows the C and the sequencer's model, and keeps its secrets
claim:    ## Run the check of the one claim ID again
audit:    ## The report on the recorded checks, in build/audit (RELEASE=1 requires BOARD's bitstream)
audit-check: ## Whether a REPORT still matches its SOURCES and MANIFEST (PUB=key checks its signatures)
audit-sign: ## Sign the report and the manifest with the private key in the file KEY
mutate:   ## Plant 200 and more machine-chosen bugs, and see which check catches each
mutate-sample: ## The first few of those for each target
test:     ## The tests of each area that has changed (K1CORE_VECTORS=dir adds the public vectors)
test-proofs: ## The Coq proofs again, on Fiat-Crypto's code with other limbs and names
test-install: ## Installing the package, here and on a board's image in an emulator
test-mbedtls: ## Mbed TLS with the core's hooks, against its own software
test-tls: ## TLS through the provider, against unmodified OpenSSL and curl
test-held: ## Held keys in nginx, curl, Python, PKCS #11 clients and Mbed TLS 4
test-wide: ## RSA and the other curves on the wide core, against OpenSSL
test-several: ## Designs with several cores, and the calls that keep them all at work
test-isolated: ## The isolated signer's firmware on the whole design, and the commands that drain it
test-kit: ## The kit, in Verilator, Icarus, Yosys, FuseSoC and LiteX
soak-tls: ## 1,000 handshakes from 8 clients at once, and the core's cycles for each
soak-held: ## 1,000 handshakes with 200 held keys in 8 processes, while clients are killed
lint:     ## Linters, and whether the committed generated files are current
bluespec: ## Regenerate the committed Verilog of the engine and the field core (needs bsc on PATH)
generated: ## Regenerate what follows from the declarations and the C headers
soundness: generated
hls:      ## The HLS field accelerator, through Calyx (TOOL=vitis runs Vitis HLS)
hls-testbench: ## The test bench of its top function for Vitis, on g++
bitstream: ## Prove, then build for BOARD=pynq-z2 (CORE=@CORES@ or a list, FLOW=open|vivado)
bitstream-unproved: ## The same without running the proofs; the manifest says which do not hold
ip:       ## CORE as a kit for your own system on a chip, in build/ip (needs only Python)
firmware: ## The bare-metal Cortex-A9 example (FIRMWARE_UART=1 for the other UART)
mbedtls:  ## Mbed TLS 3.6 with the core's hooks, and its example, in build/mbedtls
psa:      ## The PSA driver for Mbed TLS 4, and its example, in build/psa
pkcs11:   ## The PKCS #11 module, in build/pkcs11
provider: ## The OpenSSL 3 provider, and the gateway example, in build/openssl
wheel:    ## The package for a board, compiled for armv7l, with all it needs, in build/wheels
deploy:   ## On the board: load BOARD's built design and test it (DRY_RUN=1 only checks)
test-board: ## On the board: known answers and benchmark on DEVICE, recorded as a claim
demo:     ## Sign a file on the simulated core and have OpenSSL verify it
demo-isolated: ## Simulate the isolated signer on a camera's frames, and drain its log
cycles:   ## Run each command once on the simulated core, and record its cycles
faults:   ## Flip single bits while the core uses a key, in both modes (FLIPS=2000 SEED=1; SWEEP=1 adds more)
bench:    ## Cycles, resources and clock, against libsecp256k1, Mbed TLS and OpenSSL on the ARM
performance: ## Regenerate the tables and plot of docs/performance.md from the last `make bench`
performance-field: ## Measure only the HLS core and the field core again, and rewrite their table
performance-wide: ## The same for the wide core and the B-233 core, with OpenSSL on the ARM
performance-scaling: ## The same for the throughput of one, two and three cores
clean:    ## Remove build/; the tool cache stays
help:     ## This list

# What follows is all that the rules.mk files share, so their order does not matter.

GOALS := $(or $(MAKECMDGOALS),all)
# A user's text reaches Python as K1CORE_GIVEN_NAME or AUDIT_NAME, expanded by neither make nor a
# shell. This comes before any $(shell), for which make expands the variables of its command line.
GIVEN := $(foreach name,$(.VARIABLES),$(if $(filter command,$(origin $(name))),$(name)))
$(foreach name,$(GIVEN),$(eval override export K1CORE_GIVEN_$(name) := $$(value $(name))))
$(foreach name,REPORT SOURCES MANIFEST PUB KEY RELEASE,\
	$(eval unexport $(name))$(eval override export AUDIT_$(name) := $$(value $(name))))
unexport BOARD ID RTL TOP

# These are common names (PYNQ sets BOARD), so they count only on make's command line.
BOARD := pynq-z2
CORE := bluespec
FLOW := open
BOARD_NAMES := $(sort $(basename $(notdir $(wildcard board/boards/*.toml))))
# The labels of the curves but the first, secp256k1.
OTHER_CURVES := $(shell sed -n 's/.*\blabel="\(.*\)".*/\1/p' extracted/curves.py | tail -n +2)
CORE_NAMES := bluespec $(OTHER_CURVES) $(shell sed -n 's/.*\bname="\([a-z0-9]*\)".*/\1/p' board/cores.py)
# $(call require_choice,VARIABLE,CHOICES) stops make unless the variable is one of the choices.
require_choice = $(if $(and $(filter 1,$(words $(value $(1)))),$(filter $(2),$(value $(1)))),,\
	$(error $(1)=$(value $(1)) is unknown; the choices are: $(2)))
# CORE may be a list. Its design has the cores in the order of CORE_NAMES, joined by $(1).
COMMA := ,
LISTED_CORES := $(subst $(COMMA), ,$(value CORE))
require_cores = $(if $(and $(LISTED_CORES),$(if $(filter-out $(CORE_NAMES),$(LISTED_CORES)),,known)),,\
	$(call require_choice,CORE,$(CORE_NAMES)))
design = $(subst $() ,$(1),$(strip $(foreach name,$(CORE_NAMES),$(filter $(name),$(LISTED_CORES)))))

# Many tests wait for a program that they have started, so one more area than processors runs.
JOBS ?= $(shell expr $$(nproc) + $(words $(filter test,$(GOALS))))
MAKEFLAGS += --jobs=$(JOBS) --no-builtin-rules
.DELETE_ON_ERROR:
.PHONY: FORCE $(shell sed -n 's/^\([a-z0-9-]*\):.*/\1/p' Makefile)

export TOOLS ?= cache
RUN := tools/toolchain/run.sh
PYTHON_HERE := env PYTHONPATH=host/python python
TOOLS_READY := build/stamps/tools-$(TOOLS)
HOST_READY := build/stamps/host-$(TOOLS)

# $(call step,NAME) COMMAND runs COMMAND with the tools, logged under NAME.
# A rule's target is a stamp or a file that appears last and whole, so a killed run is redone.
step = @mkdir -p build/stamps && tools/step.sh $(1) $(RUN)
shown_step = @mkdir -p build/stamps && tools/step.sh --show $(1) $(RUN)
# $(call fingerprint,COMMANDS) keeps their output as the target, touching it only if it differs.
fingerprint = @mkdir -p $(@D) && { $(1); } >$@.new && { cmp -s $@.new $@ && rm $@.new || mv $@.new $@; }
files_in = $(shell find $(1) -type f -not -name '*.pyc')
unless_present = $(if $(filter-out $(wildcard $(1)),$(1)),FORCE)

# The rules that follow from the declared checks. These targets need none, and install no tools.
PLAIN_GOALS := help clean tools deploy test-board audit-check audit-sign $(if $(filter hls,$(LISTED_CORES)),,ip)
ifneq ($(filter-out $(PLAIN_GOALS),$(GOALS)),)
include build/checks.mk
endif
FRAGMENTS := $(filter-out build/%,$(wildcard */rules.mk */*/rules.mk))
include $(FRAGMENTS)
