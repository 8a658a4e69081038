#!/usr/bin/env bash
# Build the bitstream and the IP with Vivado, stopping at a failure: flow.sh BOARD CORE PYTHON...
#
# The tool root would hide Vivado. So this script runs outside the root, and the command PYTHON...
# enters it to prepare the folder and to judge each step.
set -euo pipefail

steps=("${@:3}" -m board.vivado "$1" "$2")

# This also records every claim as not-run.
work=$("${steps[@]}" prepare | tail -n 1)

if ! command -v vivado >/dev/null; then
  echo "vivado is not on PATH. Install AMD Vivado with Zynq-7000 support (the free edition" \
    "has it), and source its settings64.sh. FLOW=open needs no Vivado, on the boards it covers." >&2
  exit 1
fi

for step in bitstream ip; do
  echo "Running Vivado's $step.tcl; its log is $work/$step.log"
  status=0
  (cd "$work" && vivado -mode batch -nolog -nojournal -source "$step.tcl") \
    </dev/null >"$work/$step.log" 2>&1 || status=$?
  echo "$status" >"$work/$step.status"
  "${steps[@]}" "$step"
done
