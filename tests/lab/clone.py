"""Cheap private copies of shared environments."""

import os
import subprocess

# Text that holds the prefix, or that an installer appends to.
PRIVATE_FILES = ("bin/*", "pyvenv.cfg", "conda-meta/history", ".messages.txt")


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
    for path in (path for pattern in PRIVATE_FILES for path in list(target.glob(pattern))):
        if path.is_file() and not path.is_symlink() and is_text(path):
            replace_file(path, path.read_bytes().replace(old_prefix, new_prefix))


def is_text(path):
    with path.open("rb") as file:
        return b"\0" not in file.read(1024)
