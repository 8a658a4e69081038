#!/usr/bin/env bash
# Compile the host's C and C++ with warnings as errors: lint-c.sh FOLDER
set -euo pipefail

out=$1
mkdir -p "$out"
warnings=(-Werror -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wcast-qual -Wundef -Wvla)

# check_driver 'FOLDER...' COMPILER...
# A driver may use only the compiler's own headers, and may call nothing outside itself.
# Compilers add calls to memset and memcpy, and which ones depends on target and optimisation.
check_driver() {
  local folders include level source objects undefined
  read -ra folders <<<"$1"
  shift
  include=$("$1" -print-file-name=include)
  for level in -O0 -O2 -Os; do
    objects=()
    while read -r source; do
      objects+=("$out/$(basename "$source" .c).o")
      "$@" "$level" -std=c99 -ffreestanding -nostdinc -isystem "$include" -fno-stack-protector \
        -fno-pic "${warnings[@]}" -Wmissing-prototypes -Wstrict-prototypes \
        -Ihost/{driver,wide,service,log} -Ihls -c "$source" -o "${objects[-1]}"
    done < <(find "${folders[@]}" -name '*.c')
    undefined=$(comm -23 <(symbols --undefined-only "${objects[@]}") \
      <(symbols --defined-only "${objects[@]}"))
    if [[ $undefined ]]; then
      echo "with $* $level ${folders[*]} needs: $undefined" >&2
      return 1
    fi
  done
}

symbols() { nm --extern-only --just-symbols "$@" | sort -u; }

for driver in 'host/driver host/service host/wide' host/field host/log host/isolated; do
  check_driver "$driver" gcc
  check_driver "$driver" clang
  check_driver "$driver" clang --target=armv7a-none-eabi -mcpu=cortex-a9
done

includes=(-Ihost/{driver,wide,linux,sim,service,service/wide,link,random,mbedtls} -isystem "$K1CORE_MBEDTLS/include"
  -isystem "$K1CORE_MBEDTLS/library" '-DMBEDTLS_USER_CONFIG_FILE="k1core_mbedtls_config.h"'
  -DMBEDTLS_ENTROPY_HARDWARE_ALT)
for compiler in gcc clang; do
  for source in host/{linux,link,pkcs11,random}/*.c host/{mbedtls,openssl}/{.,example}/*.c \
    tests/{host,mbedtls,tls}/*.c; do
    "$compiler" -O2 -std=c11 "${warnings[@]}" -Wmissing-prototypes -Wstrict-prototypes \
      "${includes[@]}" -c "$source" -o "$out/hosted.o"
  done
  for source in host/psa/{.,example}/*.c tests/held/*.c; do
    "$compiler" -O2 -std=c11 "${warnings[@]}" -Wmissing-prototypes -Wstrict-prototypes \
      -Ihost/{driver,linux,service,link,psa} -isystem "$K1CORE_MBEDTLS4/include" \
      -c "$source" -o "$out/hosted.o"
  done
done
