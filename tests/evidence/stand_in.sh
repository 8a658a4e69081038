#!/usr/bin/env bash
# In place of tools/toolchain/run.sh. Only the checks and the audit run.
case "$*" in
  *"-m evidence"* | *tools.audit*) exec "$@" ;;
esac
