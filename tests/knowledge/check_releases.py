"""Compares the table of torch's releases, on stdin, with what installers find on PyPI."""

import re
import subprocess
import sys
from collections.abc import Iterator
from typing import NamedTuple

from lab.recipes import uv


class Release(NamedTuple):
    version: str
    pypi_cuda: str
    oldest_python: str
    newest_python: str
    oldest_glibc: str
    torchvision: str
    torchaudio: str


def numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def resolve(release: Release, python: str, *others: str) -> str:
    """What uv would install, or nothing when there are no such wheels."""
    platform = f"x86_64-manylinux_{release.oldest_glibc.replace('.', '_')}"
    options = ["--only-binary=:all:", f"--python-version={python}", f"--python-platform={platform}"]
    requirements = [f"torch=={release.version}", f"torchvision=={release.torchvision}", *others]
    result = subprocess.run(
        [uv(), "pip", "compile", "--no-header", *options, "-"],
        input="\n".join(requirements),
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode != 0 and "No solution found" not in result.stderr:
        sys.exit(result.stderr)
    return result.stdout


def differences(release: Release) -> Iterator[str]:
    pins = resolve(release, release.oldest_python, f"torchaudio=={release.torchaudio}")
    runtime = re.search(r"^nvidia-cuda-runtime\S*==(\d+\.\d+)", pins, re.MULTILINE)
    if not pins:
        yield f"it does not install with its companions on Python {release.oldest_python}"
    elif not runtime or runtime[1] != release.pypi_cuda:
        yield f"PyPI's wheel is for CUDA {runtime and runtime[1]}, not {release.pypi_cuda}"
    if not resolve(release, release.newest_python):
        yield f"it does not install on Python {release.newest_python}"
    later = f"3.{numbers(release.newest_python)[1] + 1}"
    if resolve(release, later):
        yield f"it also installs on Python {later}"


def absent_from(table: list[Release]) -> list[str]:
    """The last patch release of each series on PyPI, where the table has another or none."""
    command = [
        sys.executable,
        "-m",
        "pip",
        "index",
        "versions",
        "--ignore-requires-python",
        "torch",
    ]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    versions = sorted(set(re.findall(r"\b\d+\.\d+\.\d+\b", listing)), key=numbers)
    last = {numbers(version)[:2]: version for version in versions}.values()
    known = {release.version for release in table}
    return [v for v in last if v not in known and numbers(v) > numbers(table[0].version)]


def main() -> None:
    table = [Release(*line.split()) for line in sys.stdin]
    problems = [f"torch {version}: the table lacks it" for version in absent_from(table)]
    for release in table:
        problems += [f"torch {release.version}: {problem}" for problem in differences(release)]
    if problems:
        sys.exit("\n".join(problems))
    print(f"All {len(table)} releases agree with PyPI.")


if __name__ == "__main__":
    main()
