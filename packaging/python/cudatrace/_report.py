"""This process's report, in the forms that Python and a notebook use."""

from __future__ import annotations

import html
import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _state
from ._program import output_of

# A frame keeps the page's style and the notebook's apart.
FRAME = (
    '<iframe title="cudatrace" srcdoc="{}" '
    'style="width: 100%; height: 32rem; border: 0; resize: vertical; overflow: auto"></iframe>'
)


@dataclass(frozen=True, repr=False)
class Report:
    """`str()` gives the text, and a notebook shows the page."""

    text: str
    html: str
    json: dict[str, Any]

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return FRAME.format(html.escape(self.html))


def report(*, verbose: bool = False, redact: bool = False) -> Report:
    """Reports on this process as it is now. The options are those of the command line."""
    options = ["--verbose"] * verbose + ["--redact"] * redact
    with tempfile.TemporaryDirectory() as folder:
        state = Path(folder, "python.json")
        state.write_text(json.dumps(_state.interpreter(), ensure_ascii=False), "utf-8", "replace")
        text, page, document = (
            output_of(
                "pid",
                f"--format={form}",
                *options,
                str(os.getpid()),
                CUDATRACE_PYTHON_STATE=str(state),
            )
            for form in ("text", "html", "json")
        )
    return Report(text.strip("\n"), page, json.loads(document))
