"""What the tracer would have recorded of this interpreter, in the trace's own terms."""

from __future__ import annotations

import os
import platform
import sys
import traceback
from types import ModuleType
from typing import Any

CAUSES_MAX = 8
PLUMBING = ("importlib", "_frozen_importlib", "ctypes")


def interpreter() -> dict[str, Any]:
    state: dict[str, Any] = {
        "executable": sys.executable,
        "version": platform.python_version(),
        "prefix": sys.prefix,
        "search_path": [entry for entry in sys.path if isinstance(entry, str)],
        "modules": _top_level_modules(),
    }
    # A notebook and the interactive prompt leave their last error here.
    last = getattr(sys, "last_value", None)
    if isinstance(last, Exception):
        state["shown"] = [{**_link(last), "causes": _causes(last), "shown_by": "notebook"}]
    return state


def _top_level_modules() -> list[dict[str, str]]:
    # Asking a lazy module for an attribute would import it.
    files = {
        name: object.__getattribute__(module, "__dict__").get("__file__")
        for name, module in sys.modules.copy().items()
        if issubclass(type(module), ModuleType) and "." not in name
    }
    return [
        {"name": name, "file": os.path.abspath(file)}
        for name, file in files.items()
        if isinstance(file, str)
    ]


def _link(error: BaseException) -> dict[str, Any]:
    kind = type(error)
    module = "" if kind.__module__ in ("builtins", "__main__") else f"{kind.__module__}."
    frames = [
        {
            "file": frame.f_globals.get("__file__") or frame.f_code.co_filename,
            "function": frame.f_code.co_name,
            "line": line or 0,
        }
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_globals.get("__name__", "").startswith(PLUMBING)
    ]
    link = {"type": module + kind.__qualname__, "message": str(error), "frames": frames}
    return {**link, "file": frames[-1]["file"]} if frames else link


def _causes(error: BaseException) -> list[dict[str, Any]]:
    causes: list[dict[str, Any]] = []
    hidden = False
    while len(causes) < CAUSES_MAX and (inner := error.__cause__ or error.__context__):
        hidden = hidden or (error.__cause__ is None and error.__suppress_context__)
        causes.append({**_link(inner), "hidden": hidden})
        error = inner
    return causes
