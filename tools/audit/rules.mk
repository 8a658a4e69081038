# The audit report.

ifneq ($(filter all check audit,$(GOALS)),)
$(call require_choice,BOARD,$(BOARD_NAMES))
# In the environment, where it is a common name, any other value is somebody else's.
$(if $(and $(filter command,$(origin RELEASE)),$(AUDIT_RELEASE)),$(call require_choice,RELEASE,0 1))
endif

# As their recipe, the audit follows whatever any fragment adds to `all` and `check`.
all check audit: $(TOOLS_READY)
	$(call shown_step,audit) $(PYTHON_HERE) -m tools.audit --board $(BOARD) \
		$(if $(filter 1,$(AUDIT_RELEASE)),--release)

audit: | $(filter-out audit audit-sign audit-check,$(MAKECMDGOALS))
audit-sign: | $(filter-out audit-sign audit-check,$(MAKECMDGOALS))
audit-check: | $(filter-out audit-check,$(MAKECMDGOALS))

# A recipient's own Python and OpenSSL are enough, so these two install nothing.
AUDIT_CHECK = $(shell { command -v python3 && command -v openssl; } >/dev/null || echo $(RUN)) \
	python3 -B -m tools.audit.check

audit-check:
	@$(AUDIT_CHECK)

audit-sign:
	$(if $(filter command,$(origin KEY_PASSPHRASE)),\
		$(error Others can read a command line; export KEY_PASSPHRASE instead))
	@$(AUDIT_CHECK) --sign
