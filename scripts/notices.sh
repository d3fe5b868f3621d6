#!/bin/sh
# Prints the licence notices of all that is linked into the analyzer, from Debian's own files.
# Usage: notices.sh ROOT, where fetched packages are
set -eu

cat <<'INTRODUCTION'
The cudatrace program is statically linked with the libraries below, unmodified. Their source is
that of the distribution's packages (apt-get source PACKAGE). To link cudatrace with other builds
of them, run `make` in cudatrace's source, which is under the MIT licence.
cudatrace-preload.so links with nothing.
INTRODUCTION
# shellcheck source=/dev/null
[ ! -r /etc/os-release ] || (. /etc/os-release && echo "Built on $PRETTY_NAME.")

heading() {
    printf '\n======== %s ========\n\n' "$1"
}

for package in libc6 libgcc-s1 libelf-dev zlib1g-dev libzstd-dev liblz4-dev libjansson-dev \
    nettle-dev libiberty-dev; do
    heading "$package"
    cat "$1/usr/share/doc/$package/copyright" 2>/dev/null ||
        cat "/usr/share/doc/$package/copyright" 2>/dev/null ||
        { echo "No licence notice for $package: see docs/install.md." >&2 && exit 1; }
done
for licence in LGPL-2.1 LGPL-3 GPL-2 GPL-3; do
    heading "$licence"
    cat "/usr/share/common-licenses/$licence"
done
