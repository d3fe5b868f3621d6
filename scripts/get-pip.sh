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
if [ ! -s /etc/ssl/certs/ca-certificates.crt ]; then
    cat "$root"/usr/share/ca-certificates/*/*.crt >"$root/certificates.pem"
    printf '[global]\ncert = %s\n' "$root/certificates.pem" >"$venv/pip.conf"
fi
set -- "$root"/usr/share/python-wheels/pip-*.whl
"$venv/bin/python" "$1/pip" install --quiet --no-index "$1"
