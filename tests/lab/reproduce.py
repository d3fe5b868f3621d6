"""`python -m lab.reproduce CASE...` sets cases up for work by hand, each with a `run` script."""

import shlex
import shutil
import sys

from .case import CASES
from .home import Home
from .store import lab_root


def reproduce(case):
    path = lab_root() / "cases" / case.name
    if path.exists():
        shutil.rmtree(path)
    home = Home(case, path)
    variables = [f"{name}={value}" for name, value in home.variables().items()]
    shell = shlex.join(["env", "-i", *variables, *home.shell_words(f'exec "$@" {case.command}')])
    script = path / "run"
    script.write_text(f'#!/bin/sh\ncd {shlex.quote(str(path))} && exec {shell} run "$@"\n')
    script.chmod(0o700)
    return script


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(f"{reproduce(CASES[name])} [/path/to/cudatrace OPTION...]", flush=True)
    if not sys.argv[1:]:
        for case in CASES.values():
            print(f"{case.name:40} {case.finding or '-':28} {case.symptom}")
