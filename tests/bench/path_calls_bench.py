"""How many path calls cudatrace makes around a run, against the most that it may."""

import sys
import tempfile
from pathlib import Path

from lab import environment
from support.path_calls import path_calls


def count(command, stored=0):
    with tempfile.TemporaryDirectory() as state:
        folder = Path(state) / "cudatrace"
        folder.mkdir()
        for number in range(stored):
            (folder / f"old-0101-0000-{number:08x}.trace").touch()
        return len(path_calls(*command, env={"XDG_STATE_HOME": state}))


def main():
    python = environment("pip-cu124") / "bin/python"
    rows = [
        ("true", count(["true"]), 200),
        ("true, with 5,000 traces stored", count(["true"], stored=5000), 200),
        ("import torch", count([python, "-c", "import torch"]), 2000),
    ]
    for name, calls, most in rows:
        print(f"path calls, {name}: {calls:,} (at most {most:,})")
    sys.exit(any(calls > most for _, calls, most in rows))


if __name__ == "__main__":
    main()
