#!/bin/sh
# Fetches cmocka and a C++ compiler under ROOT, where the machine lacks them.
# Usage: get-test-tools.sh ROOT
set -eu

root=$1
set --
if ! echo 'int main(void) { return 0; }' | $CC -x c - -x none -lcmocka -o /dev/null 2>/dev/null; then
    set -- libcmocka-dev libcmocka0
fi
if ! command -v g++ >/dev/null; then
    # gcc looks for its parts beside itself, so the C compiler's are unpacked there too.
    version=$(apt-cache depends gcc 2>/dev/null | sed -n 's/.*Depends: gcc-\([0-9]*\)$/\1/p')
    set -- "$@" g++ "libstdc++-$version-dev" libstdc++6 libgcc-s1 "libgcc-$version-dev" \
        "$(dpkg-query -S "$(gcc -print-prog-name=collect2)" | cut -d: -f1)"
fi
[ $# -eq 0 ] || "$(dirname "$0")/debian-fetch.sh" "$root" "$@"
