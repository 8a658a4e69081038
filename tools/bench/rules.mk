# The benchmark.

bench: $(HOST_READY) build/stamps/tools-arm build/stamps/calyx-fast | $(filter bitstream bitstream-unproved,$(GOALS))
	$(call shown_step,bench) $(PYTHON_HERE) -m tools.bench

performance: $(TOOLS_READY) | $(filter bench,$(GOALS))
	$(call step,performance) $(PYTHON_HERE) -m tools.bench.publish

performance-field: build/stamps/calyx-fast | $(filter bitstream bitstream-unproved,$(GOALS))
	$(call step,performance-field) $(PYTHON_HERE) -m tools.bench.calculators

lint: build/stamps/lint-bench-c
build/stamps/lint-bench-c: $(wildcard tools/bench/arm/*.*) build/stamps/tools-arm
	$(call step,lint-bench-c) python -m tools.bench.arm.programs
	@touch $@
