#!/bin/sh
# mmdebstrap hook: install packages from Debian testing into a stable root.
# Usage: add-testing.sh ROOT PACKAGE/forky...
set -eu
root=$1
shift

# The same mirror as the root's first source. Only what is named, and what that needs, is taken
# from testing.
grep -m1 '^deb ' "$root/etc/apt/sources.list" | sed 's/ trixie / forky /' \
  >"$root/etc/apt/sources.list.d/testing.list"

chroot "$root" apt-get update
chroot "$root" apt-get install --yes --no-install-recommends --target-release forky "$@"

# run.sh mounts the host's copies on these.
touch "$root/etc/hosts" "$root/etc/pip.conf"
