"""Counts the system calls that name a path. On a network file system each is a round trip."""

import re
import tempfile
from pathlib import Path

from support.harness import CUDATRACE, run

UNCOUNTED = re.compile(
    r"""resumed>
    | ,\ "",          # glibc's fstat
    | execve\(        # the program's own search of PATH
    | "/proc/\d+/     # a look at whatever else the machine has just started
    """,
    re.VERBOSE,
)


def path_calls(*arguments, **options):
    """Those of cudatrace itself, as strace prints them. The traced program's are left out."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "calls"
        strace = ["strace", "-f", "-qq", "--detach-on=execve", "-e", "trace=%file", "-o", log]
        result = run(*strace, "-e", "signal=none", CUDATRACE, *arguments, **options)
        assert result.returncode == 0, result.stderr
        lines = log.read_text(errors="replace").splitlines()
    return [line for line in lines if not UNCOUNTED.search(line)]
