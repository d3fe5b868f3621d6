"""Small Python environments with packages recorded as pip, uv and conda record them.

The interpreter and the loader are real. What goes into the packages is up to the test; see
`standins` for compiled stand-ins of torch and its extensions.
"""

import base64
import hashlib
import json
import os
import sys
import venv
from pathlib import Path

PYTHON_FOLDER = f"python{sys.version_info.major}.{sys.version_info.minor}"

# For `env=`: keeps the set-up of whoever runs the tests out of the traced program.
ISOLATED = dict.fromkeys(
    [
        "CONDA_EXE",
        "CONDA_PREFIX",
        "CUDA_HOME",
        "CUDA_PATH",
        "CUDA_VISIBLE_DEVICES",
        "LD_LIBRARY_PATH",
        "MAMBA_EXE",
        "PYTHONPATH",
        "VIRTUAL_ENV",
    ]
) | {"PYTHONDONTWRITEBYTECODE": "1"}

# A venv puts the user site after its own site-packages, where other interpreters put it before.
USER_SITE_FIRST = (
    "import os, site, sys; 'PYTHONNOUSERSITE' in os.environ"
    " or sys.path.insert(len(sys.path) - 1, site.getusersitepackages())\n"
)


def write(path, text="", executable=False):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    if executable:
        path.chmod(0o755)
    return path


def files_under(paths):
    for path in paths:
        yield from sorted(p for p in path.rglob("*") if p.is_file()) if path.is_dir() else [path]


def record_wheel(site, name, version, paths, requires=(), installer="pip"):
    """Writes the dist-info that claims `paths`, which are files or folders that exist."""
    info = site / f"{name.replace('-', '_')}-{version}.dist-info"
    metadata = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {r}" for r in requires)]
    write(info / "METADATA", "\n".join(["Metadata-Version: 2.1", *metadata, ""]))
    write(info / "INSTALLER", f"{installer}\n")
    rows = []
    for path in files_under([*paths, info]):
        content = path.read_bytes()
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        rows.append(f"{os.path.relpath(path, site)},sha256={digest},{len(content)}\n")
    write(info / "RECORD", "".join([*rows, f"{info.name}/RECORD,,\n"]))
    return info


def record_conda(prefix, name, version, build, paths, depends=(), channel="conda-forge"):
    """Writes the conda-meta file that claims `paths`, which are files or folders that exist."""
    entries = [
        {
            "_path": str(path.relative_to(prefix)),
            "path_type": "softlink" if path.is_symlink() else "hardlink",
            "sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
            "size_in_bytes": path.stat().st_size,
        }
        for path in files_under(paths)
    ]
    record = {
        "build": build,
        "channel": channel,
        "depends": list(depends),
        "files": [entry["_path"] for entry in entries],
        "name": name,
        "paths_data": {"paths": entries, "paths_version": 1},
        "version": version,
    }
    path = prefix / "conda-meta" / f"{name}-{version}-{build}.json"
    return write(path, json.dumps(record, indent=2))


def site_of(prefix):
    """The site-packages of an environment, or of a PYTHONUSERBASE."""
    return prefix / "lib" / PYTHON_FOLDER / "site-packages"


class Environment:
    """An interpreter with an empty site-packages. `installer` is "pip", "uv" or "conda".

    With `user_site`, it also sees PYTHONUSERBASE, as a conda or system interpreter does.
    """

    def __init__(self, prefix, installer="pip", user_site=False):
        self.prefix = Path(prefix)
        self.installer = installer
        self.python = self.prefix / "bin" / "python"
        self.site = site_of(self.prefix)
        venv.create(self.prefix, symlinks=True, system_site_packages=user_site)
        if user_site:
            write(self.site / "user-site-first.pth", USER_SITE_FIRST)
        if installer == "uv":
            with open(self.prefix / "pyvenv.cfg", "a") as settings:
                settings.write("uv = 0.9.0\n")
        else:
            record_wheel(self.site, "pip", "24.0", [write(self.site / "pip" / "__init__.py")])
        if installer == "conda":
            write(self.prefix / "conda-meta" / "history", "# cmd: conda create python\n")

    def record(self, name, version, paths, requires=(), build="h0_0", conda_name=None):
        """Records `paths` as a package of this environment's own installer."""
        if self.installer != "conda":
            return record_wheel(self.site, name, version, paths, requires, self.installer)
        if any(self.site in path.parents for path in paths):
            paths = [*paths, record_wheel(self.site, name, version, paths, installer="conda")]
        return record_conda(self.prefix, conda_name or name, version, build, paths, requires)
