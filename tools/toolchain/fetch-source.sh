#!/bin/sh
# mmdebstrap hook: unpack a Debian package's upstream source as ROOT/source.
# Usage: fetch-source.sh ROOT PACKAGE
set -eu
root=$1
package=$2
export APT_CONFIG="$MMDEBSTRAP_APT_CONFIG"

sed -i 's/^deb /deb-src /' "$root/etc/apt/sources.list"
apt-get update
mkdir "$root/download" "$root/source"
cd "$root/download"
apt-get source --download-only "$package"
tar --extract --no-same-owner --strip-components=1 --directory "$root/source" \
  --file "$package"_*.orig.tar.bz2
