"""Cheap private copies of shared environments."""

import os
import subprocess


def replace_file(path, content):
    """Gives `path` new content without writing through its hard link."""
    mode = path.stat().st_mode
    path.unlink()
    path.write_bytes(content)
    path.chmod(mode)


def clone(source, target):
    """Hard-links `source` to `target`, and makes the clone's scripts and installers act on it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["cp", "--archive", "--link", source, target], check=True)
    old_prefix, new_prefix = os.fsencode(source), os.fsencode(target)
    # conda appends to its history, so that file must be private whatever it holds.
    for path in [*target.glob("bin/*"), target / "pyvenv.cfg", target / "conda-meta/history"]:
        if path.is_file() and not path.is_symlink() and is_text(path):
            replace_file(path, path.read_bytes().replace(old_prefix, new_prefix))


def is_text(path):
    with path.open("rb") as file:
        return b"\0" not in file.read(1024)
