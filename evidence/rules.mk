# The declared checks. Each is the target build/stamps/NAME, which goes by hashes and not by times.

EVIDENCE := $(RUN) $(PYTHON_HERE) -m evidence

build/checks.mk: $(TOOLS_READY) $(if $(MAKE_RESTARTS),,FORCE)
	@$(EVIDENCE) rules $@

# A claim about a bitstream has a step for each build.
CLAIM_STEPS := $(if $(filter ID,$(GIVEN)),$(STEPS_OF_$(value ID)))
REPEATED := $(if $(filter claim,$(GOALS)),$(firstword $(filter %-$(BOARD)-$(call design,-),$(CLAIM_STEPS)) $(CLAIM_STEPS)))
claim: $(addprefix build/stamps/,$(REPEATED))
	@$(call require_choice,ID,$(CLAIM_IDS))

ifeq ($(filter RTL,$(GIVEN)),)
EQUIV_SUITE := equiv
else
EQUIV_SUITE := equiv-rtl
REPEATED += equiv-hls-user
endif
# $(call with_cores,GOAL) adds the goals of what CORE names, where they have any.
# `make check` adds those of all cores but the wide one, whose proofs do not fit in its 70 minutes.
FURTHER_CORES := $(sort $(call design,-) $(filter $(CORE_NAMES),$(LISTED_CORES)) \
	$(if $(filter check,$(GOALS)),$(filter-out wide,$(CORE_NAMES)) several))
with_cores = $(1) $(filter $(DECLARED_GOALS),$(addprefix $(1)-,$(FURTHER_CORES)))
JUNIT_SUITES := $(sort $(if $(filter all check bitstream prove,$(GOALS)),$(call with_cores,prove)) \
	$(if $(filter all check bitstream equiv,$(GOALS)),$(call with_cores,$(EQUIV_SUITE))))

# These goals change what the steps will find.
UNSETTLING := $(filter clean bluespec generated soundness,$(GOALS))
is_current = $(or $(if $(UNSETTLING),,$(IS_CURRENT_$(1))),$(EVIDENCE) current $(1))

.PHONY: $(STEPS)
$(STEPS): build/stamps/%: $(TOOLS_READY) | $(UNSETTLING)
	@$(if $(filter $*,$(REPEATED)),,$(call is_current,$*) ||) \
		tools/step.sh $(if $(filter $*,$(SHOWN_STEPS) $(REPEATED)),--show) $* \
		$(EVIDENCE) run $* $(JUNIT_SUITES) $(IF_IT_FAILS)

extract hls-testbench mutate-sample: %: goal/%
$(foreach goal,prove cycles faults,$(eval $(goal): $(addprefix goal/,$(call with_cores,$(goal)))))
equiv: $(addprefix goal/,$(call with_cores,$(EQUIV_SUITE)))
prove:
	@$(EVIDENCE) require $(call with_cores,prove)
equiv:
	@$(EVIDENCE) require $(call with_cores,$(EQUIV_SUITE))
