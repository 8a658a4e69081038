#!/usr/bin/env bash
# Run Python on this checkout's k1core, with or without the project's tools: board-python.sh ARG...
#
# PYTHON names the interpreter. The machine's own comes before that of the tools, whose /usr is
# read-only and may hide /lib/firmware: they serve for a dry run where the design was built.
set -euo pipefail

export PYTHONPATH=host/python PYTHONDONTWRITEBYTECODE=1
suits='import sys, asn1crypto, click, inotify_simple; sys.exit(sys.version_info < (3, 10))'

if "${PYTHON:-python3}" -c "$suits" 2>/dev/null; then
  exec "${PYTHON:-python3}" "$@"
elif [[ ! ${PYTHON:-} ]] && tools/toolchain/run.sh python3 -c "$suits" 2>/dev/null; then
  exec tools/toolchain/run.sh env PYTHONPATH=$PYTHONPATH python3 "$@"
fi
echo "${PYTHON:-python3} is not Python 3.10 or later with the package's dependencies." \
  "Run 'pip install .' in a virtual environment, and give its interpreter as PYTHON." >&2
exit 2
