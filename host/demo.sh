#!/usr/bin/env bash
# Sign a file on the simulated core and have OpenSSL verify it: demo.sh FOLDER
set -euo pipefail

PYTHONPATH=$(realpath "$(dirname "$0")/python")
export PYTHONPATH K1CORE_DEVICE=sim

k1core() { python3 -P -m k1core "$@"; }

show() {
  printf '$ %s\n' "$*"
  "$@"
}

mkdir -p "$1"
cd "$1"
rm -f key.pem public.pem message.sig
echo 'Signed by the RTL of k1core.' >message.txt

show k1core keygen -o key.pem
show k1core pubkey --key key.pem -o public.pem
show k1core sign --key key.pem -o message.sig message.txt
show openssl dgst -sha256 -verify public.pem -signature message.sig message.txt
