"""`python -m cudatrace ...` becomes `cudatrace ...`."""

import os
import signal
import sys
from pathlib import Path

from ._program import PROGRAM


def main() -> None:
    # The traced program must inherit neither the signals that Python ignores, nor the LC_CTYPE
    # that it sets under the C locale.
    for ignored in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored, signal.SIG_DFL)
    entries = [
        entry.partition(b"=") for entry in Path("/proc/self/environ").read_bytes().split(b"\0")
    ]
    os.execve(
        PROGRAM, [PROGRAM, *sys.argv[1:]], {name: value for name, _, value in entries if name}
    )


if __name__ == "__main__":
    main()
