"""Fills the wheel with the installed tree. The `cudatrace` command runs no Python."""

from __future__ import annotations

import os
import platform
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# A build front end's settings for its own isolated environment, which would hide ours.
ISOLATION_VARIABLES = ("PYTHONPATH", "PYTHONNOUSERSITE", "PIP_BUILD_TRACKER")


class InstalledTree(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.staging = tempfile.TemporaryDirectory()
        tree = Path(self.staging.name)
        subprocess.run(
            ["make", f"-j{os.cpu_count() or 1}", "install", "DESTDIR=", f"PREFIX={tree}"],
            cwd=self.root,
            env={
                name: value for name, value in os.environ.items() if name not in ISOLATION_VARIABLES
            },
            check=True,
        )
        machine = os.environ.get("WHEEL_MACHINE", platform.machine())
        build_data["pure_python"] = False
        system = "linux" if os.environ.get("CONDA_LIBRARIES") else "manylinux2014"
        build_data["tag"] = f"py3-none-{system}_{machine}"
        build_data["shared_scripts"] = {str(tree / "bin/cudatrace"): "cudatrace"}
        # An installer may put scripts and data anywhere, so the Python package has its own copy.
        build_data["force_include"] = {
            str(tree / folder): f"cudatrace/{folder}" for folder in ("bin", "lib")
        }
        build_data["shared_data"] = {
            str(path): str(path.relative_to(tree))
            for path in tree.rglob("*")
            if path.is_file() and path.parent != tree / "bin"
        }

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.staging.cleanup()
