"""The cache of built environments: safe for concurrent callers and after an interrupted build."""

import fcntl
import os
import shutil
from pathlib import Path


def lab_root():
    cache_home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("CUDATRACE_LAB") or Path(cache_home) / "cudatrace-lab").resolve()


def built(name, recipe):
    """The folder that `recipe` fills, built now if it is absent, unfinished or out of date."""
    prefix = lab_root() / "envs" / name
    # Environments cannot be moved, so they are built in place and stamped when whole.
    stamp = prefix.with_name(f"{name}.built")
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with prefix.with_name(f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix.is_dir() and stamp.exists() and stamp.read_text() == repr(recipe)):
            stamp.unlink(missing_ok=True)
            if prefix.exists():
                shutil.rmtree(prefix)
            recipe.build(prefix)
            stamp.write_text(repr(recipe))
    return prefix
