# The benchmark.

bench: $(HOST_READY) build/stamps/tools-arm build/stamps/calyx-fast | $(filter bitstream bitstream-unproved,$(GOALS))
	$(call shown_step,bench) $(PYTHON_HERE) -m tools.bench

performance: $(TOOLS_READY) | $(filter bench,$(GOALS))
	$(call step,performance) $(PYTHON_HERE) -m tools.bench.publish

performance-field: build/stamps/calyx-fast
performance-wide performance-scaling: $(HOST_READY) build/stamps/tools-arm
performance-field performance-wide performance-scaling: performance-%: | $(filter bitstream bitstream-unproved,$(GOALS))
	$(call step,$@) $(PYTHON_HERE) -m tools.bench.parts $*

lint: build/stamps/lint-bench-c
build/stamps/lint-bench-c: $(wildcard tools/bench/arm/*.*) build/stamps/tools-arm
	$(call step,lint-bench-c) python -m tools.bench.arm.programs
	@touch $@
