# The lint of the generated C.

lint: lint/kernels
lint/kernels: goal/extract
	$(call step,lint-kernels) clang -std=c23 -fsyntax-only -Wall -Wextra -Wconversion -Werror \
		build/extracted/kernels.c tests/extraction/operators.c
