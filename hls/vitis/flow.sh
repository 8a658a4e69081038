#!/usr/bin/env bash
# Run Vitis HLS from C simulation to IP export, stopping at the first failure: flow.sh PYTHON...
#
# Vitis is the user's own, and the tool root would hide it. So this script runs outside the root,
# and the command PYTHON... enters it to prepare the folder and to judge each step.
set -euo pipefail

readonly work=build/hls/vitis
claims=("$@" -m hls.vitis)

for tool in v++ vitis-run; do
  if ! command -v "$tool" >/dev/null; then
    echo "$tool is not on PATH. Install AMD Vitis 2023.2 or later with Zynq-7000 support, and" \
      "source its settings64.sh. Plain 'make hls' needs no Vitis." >&2
    exit 1
  fi
done

vitis() {
  local top=(--mode hls --config hls_config.cfg --work_dir top)
  case $1 in
    csim) vitis-run "${top[@]}" --csim ;;
    synthesis)
      v++ -c "${top[@]}" && v++ -c --mode hls --config kernel_config.cfg --work_dir kernel
      ;;
    cosim) vitis-run "${top[@]}" --cosim ;;
    export) vitis-run "${top[@]}" --package ;;
  esac
}

"${claims[@]}" begin
(cd "$work" && v++ --version) >"$work/version.log" 2>&1 ||
  echo "v++ --version failed; see $work/version.log" >&2
for step in csim synthesis cosim export; do
  echo "Running Vitis's $step; its log is $work/$step.log"
  status=0
  (cd "$work" && vitis "$step") </dev/null >"$work/$step.log" 2>&1 || status=$?
  echo "$status" >"$work/$step.status"
  "${claims[@]}" "$step"
done
