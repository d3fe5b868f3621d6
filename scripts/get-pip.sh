#!/bin/sh
# Makes a virtual environment with pip in it. On a machine without Python, its venv module or
# certificates, those are fetched under ROOT first.
# Usage: get-pip.sh VENV ROOT
set -eu

venv=$1
fetch=$(dirname "$0")/debian-fetch.sh
mkdir -p "$2"
root=$(cd "$2" && pwd)

# Lets the fetched interpreter find the fetched libraries with no LD_LIBRARY_PATH, which the
# tests need for themselves.
fetch_python() {
    "$fetch" "$root" python3 patchelf
    set -- "$root"/usr/lib/*-linux-gnu
    "$root/usr/bin/patchelf" --force-rpath --set-rpath "$1:$root/lib/${1##*/}" \
        "$(readlink -f "$root/usr/bin/python3")"
}

python=$(command -v python3 || true)
if [ -z "$python" ] || ! "$python" -c 'import ctypes, ssl, venv' 2>/dev/null; then
    fetch_python
    python=$root/usr/bin/python3
fi
if "$python" -c 'import ensurepip' 2>/dev/null; then
    "$python" -m venv "$venv"
    exit
fi

"$python" -m venv --without-pip "$venv"
"$fetch" "$root" python3-pip-whl ca-certificates
certificates=/etc/ssl/certs/ca-certificates.crt
if [ ! -s "$certificates" ]; then
    certificates=$root/certificates.pem
    cat "$root"/usr/share/ca-certificates/*/*.crt >"$certificates"
fi
# Debian's pip looks for certificates at that one path only. The pip that it installs has its own.
set -- "$root"/usr/share/python-wheels/pip-*.whl
PYTHONPATH=$1 "$venv/bin/python" -c '
import runpy, sys
from pip._vendor import certifi
certifi.where = lambda bundle=sys.argv.pop(1): bundle
runpy.run_module("pip", run_name="__main__")
' "$certificates" install --quiet --ignore-installed pip
