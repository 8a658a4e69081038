#!/usr/bin/env bash
# Compile the host's C and C++ with warnings as errors: lint-c.sh FOLDER
set -euo pipefail

out=$1
mkdir -p "$out"
warnings=(-Werror -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wcast-qual -Wundef -Wvla)

# The driver may use only the compiler's own headers, and may call nothing outside itself.
# Compilers add calls to memset and memcpy, and which ones depends on target and optimisation.
check_driver() {
  local include level source objects undefined
  include=$("$1" -print-file-name=include)
  for level in -O0 -O2 -Os; do
    objects=()
    for source in host/driver/*.c; do
      objects+=("$out/$(basename "$source" .c).o")
      "$@" "$level" -std=c99 -ffreestanding -nostdinc -isystem "$include" -fno-stack-protector \
        -fno-pic "${warnings[@]}" -Wmissing-prototypes -Wstrict-prototypes \
        -c "$source" -o "${objects[-1]}"
    done
    undefined=$(comm -23 <(symbols --undefined-only "${objects[@]}") \
      <(symbols --defined-only "${objects[@]}"))
    if [[ $undefined ]]; then
      echo "with $* $level the driver needs: $undefined" >&2
      return 1
    fi
  done
}

symbols() { nm --extern-only --just-symbols "$@" | sort -u; }

check_driver gcc
check_driver clang
check_driver clang --target=armv7a-none-eabi -mcpu=cortex-a9

verilator --cc --top-module mkK1Core -DBSV_NO_INITIAL_BLOCKS --no-timing -Wno-fatal -Wno-lint \
  -Wno-style --Mdir "$out/model" bluespec/verilog/*.v
runtime=$(verilator --getenv VERILATOR_ROOT)/include
g++ -std=c++17 -fsyntax-only "${warnings[@]}" -Ihost/driver -isystem "$out/model" \
  -isystem "$runtime" -isystem "$runtime/vltstd" host/sim/*.cpp
