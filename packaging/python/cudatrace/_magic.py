"""`%cudatrace`, for IPython and Jupyter."""

from __future__ import annotations

from typing import Any

from ._report import Report, report

OPTIONS = {"-v": "verbose", "--verbose": "verbose", "--redact": "redact"}


def cudatrace(line: str) -> Report:
    """%cudatrace [-v] [--redact]: reports on this kernel, and on the errors that it has shown."""
    words = line.split()
    unknown = [word for word in words if word not in OPTIONS]
    if unknown:
        from IPython.core.error import UsageError

        raise UsageError(f"%cudatrace takes only -v and --redact, not {unknown[0]}")
    return report(**{OPTIONS[word]: True for word in words})


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext cudatrace` calls."""
    shell.register_magic_function(cudatrace, "line")
