#!/bin/sh
# Unpacks Debian or Ubuntu packages under ROOT, with those of their dependencies that the machine
# lacks. It needs no root and changes nothing outside ROOT. ARCH=arm64 fetches another
# architecture's, without their dependencies.
# Usage: debian-fetch.sh ROOT PACKAGE...
set -eu

mkdir -p "$1"
root=$(cd "$1" && pwd)
shift
if ! command -v apt-get >/dev/null; then
    echo "The build needs what Debian calls: $*" >&2
    echo "Only on Debian and Ubuntu can it fetch them. See docs/install.md." >&2
    exit 1
fi
echo "Fetching into $root: $*"

state=$root/.apt
mkdir -p "$state/lists/partial" "$state/archives/partial"
# The machine's own hooks would clean its cache or need root.
cat >"$state/settings" <<SETTINGS
Dir::State::Lists "$state/lists";
Dir::Cache "$state";
Dir::Cache::Archives "$state/archives";
Debug::NoLocking "true";
APT::Sandbox::User "root";
Acquire::Retries "3";
Acquire::Languages "none";
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
SETTINGS
if [ -n "${ARCH:-}" ]; then
    cat >>"$state/settings" <<SETTINGS
APT::Architecture "$ARCH";
#clear APT::Architectures;
APT::Architectures { "$ARCH"; };
Dir::State::status "/dev/null";
SETTINGS
fi

exec 9>"$state/lock"
flock 9
# One broken third-party source must not stop the build.
apt-get -c "$state/settings" -qq update || echo "Going on with the package lists that did load." >&2
if [ -n "${ARCH:-}" ]; then
    (cd "$state/archives" && apt-get -c "$state/settings" -qq download "$@")
else
    apt-get -c "$state/settings" -qq install --download-only --reinstall --no-install-recommends "$@"
fi
for package in "$state"/archives/*.deb; do
    dpkg-deb --extract "$package" "$root"
    rm "$package"
done
