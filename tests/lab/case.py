"""The set-ups under cases/. The fields of `Case` are the keys of each table there.

`symptom`, `names`, `forbid`, `says` and `cured` are regular expressions.
"""

import sys
from dataclasses import dataclass, field
from pathlib import Path

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


@dataclass(frozen=True)
class Case:
    name: str
    # The command line that the user types, in the home folder, beside the files of programs/.
    command: str
    # Text that it prints, and its exit status (a signal's number, negated).
    symptom: str = "done"
    status: int = 0
    # The public report that the case rebuilds.
    source: str = ""

    # The catalog entry that is cloned to ~/envs/train and activated.
    env: str | None = None
    # More clones: a folder under the home folder, and its catalog entry.
    also: dict[str, str] = field(default_factory=dict)
    # What the user once did in a shell, and then added to ~/.bashrc. $SITE is site-packages, and
    # `venv FOLDER PACKAGE...` makes a Python 3.11 environment with uv.
    history: str = ""
    bashrc: str = ""
    # The story needs a machine that has these files, and whose loader finds none of these sonames.
    host_has: list[str] = field(default_factory=list)
    host_lacks: list[str] = field(default_factory=list)

    # The id and severity of the first finding, and the culprits that it must name.
    # Without an id there must be no error and no warning.
    finding: str | None = None
    severity: str = "error"
    names: list[str] = field(default_factory=list)
    # The ids of further faults that the set-up really has, before the fix or after it.
    other_faults: list[str] = field(default_factory=list)
    # What no error or warning may say, and what the text report must.
    forbid: list[str] = field(default_factory=list)
    says: list[str] = field(default_factory=list)
    # Whether the fix must come as commands, and what the program prints after them.
    has_commands: bool = True
    cured: str = "done"
    cured_status: int = 0
    # The only packages that the fix may leave removed: the ones that it replaces.
    removes: list[str] = field(default_factory=list)
    # Why the printed fix is known to fail these checks. The test fails once it no longer does.
    fix_fails: str = ""

    # Part of `make test-lab-quick`.
    quick: bool = False


def read_cases():
    cases = {}
    for path in sorted((Path(__file__).parent / "cases").rglob("*.toml")):
        for name, keys in tomllib.loads(path.read_text()).items():
            if name in cases:
                raise ValueError(f"{path} repeats the case {name}")
            cases[name] = Case(name, **keys)
    return cases


CASES = read_cases()
