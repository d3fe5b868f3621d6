#!/bin/sh
# Fetches the analyzer's static libraries under ROOT, unless $CC can already link with them.
# Usage: get-libraries.sh ROOT LINK_FLAG...
set -eu

root=$1
shift
mkdir -p "$root"
headers='libelf.h zstd.h lz4.h jansson.h nettle/sha2.h libiberty/demangle.h'
# shellcheck disable=SC2086 # the headers, and the compiler's own words, are lists
if { printf '#include <%s>\n' $headers && echo 'int main(void) { return 0; }'; } |
    $CC -static -x c - -x none "$@" -o "$root/.probe" 2>/dev/null; then
    exit
fi
# A cross compiler's packages are those of its target.
target=$($CC -dumpmachine)
if [ "${target%%-*}" != "$(uname -m)" ]; then
    case $target in
    aarch64-*) export ARCH=arm64 ;;
    x86_64-*) export ARCH=amd64 ;;
    esac
fi
"$(dirname "$0")/debian-fetch.sh" "$root" \
    libelf-dev zlib1g-dev libzstd-dev liblz4-dev libjansson-dev nettle-dev libiberty-dev
