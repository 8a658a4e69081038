#!/usr/bin/env bash
# Run one build step: step.sh [--show] NAME COMMAND [ARGUMENT...]
#
# The output goes to build/logs/NAME.log, and with --show to the terminal as well.
# A long step reports that it is alive; a failed one is named, with the end of its log.
set -uo pipefail

readonly heartbeat_seconds=30 failure_lines=30

show=false
if [[ $1 == --show ]]; then
  show=true
  shift
fi
name=$1
shift
log=build/logs/$name.log
mkdir -p build/logs

heartbeat() {
  # The step's end closes the pipe. Only a timeout gives a status above 128.
  while read -r -t "$heartbeat_seconds" || (($? > 128)); do
    printf '  ...  %s (%d s) %s\n' "$name" "$SECONDS" "$(tail -n 1 "$log" | tr -cd '[:print:]' | cut -c1-70)"
  done
}

printf '  run  %s\n' "$name"
if $show; then
  "$@" 2>&1 | tee "$log"
else
  { "$@" >"$log" 2>&1 3>&-; } 3>&1 | heartbeat
fi
status=$?

if ((status != 0)); then
  {
    $show || tail -n "$failure_lines" "$log"
    printf ' FAIL  %s (exit status %d); its log is %s\n' "$name" "$status" "$log"
  } >&2
  exit "$status"
fi
printf '   ok  %s (%d s)\n' "$name" "$SECONDS"
