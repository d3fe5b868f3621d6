"""Runs the built cudatrace, reads and writes its traces, and compiles small programs."""

import json
import os
import subprocess
import time
from pathlib import Path

import zstandard

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CUDATRACE_BUILD", ROOT / "build"))
CUDATRACE = Path(os.environ.get("CUDATRACE", BUILD / "bin" / "cudatrace"))
PRELOAD = CUDATRACE.parent.parent / "lib" / "cudatrace" / "cudatrace-preload.so"
METER = BUILD / "tests" / "support" / "meter"
CC = os.environ.get("CC", "cc")

# Only a hang should reach this.
TIMEOUT = 600


def run(*command, env=None, **options):
    """Runs a command and captures its output. `env` adds variables; None as a value unsets one."""
    options = {"capture_output": True, "timeout": TIMEOUT, **options}
    return subprocess.run(
        [str(word) for word in command],
        env=environment(env),
        text=True,
        errors="surrogateescape",
        **options,
    )


def environment(changes=None):
    merged = {**os.environ, **(changes or {})}
    return {name: str(value) for name, value in merged.items() if value is not None}


def cudatrace(*arguments, **options):
    return run(CUDATRACE, *arguments, **options)


def cudatrace_json(command, *arguments, status=0, **options):
    result = cudatrace(command, "--json", *arguments, **options)
    assert result.returncode == status, result.stderr
    return json.loads(result.stdout)


def record(trace, *command, flags=(), **options):
    """Traces a command quietly into the file `trace`, and returns the finished process."""
    return cudatrace("-q", "-o", trace, *flags, "--", *command, **options)


def report(*traces, **options):
    return cudatrace_json("report", *traces, **options)


def trace_text(path):
    with open(path, "rb") as file:
        return zstandard.ZstdDecompressor().stream_reader(file).read().decode()


def read_trace(path):
    """A trace's records, as lists under the name of their kind: "loads", "files" and so on."""
    records = {}
    for line in trace_text(path).split("\n")[:-1]:
        for kind, value in json.loads(line).items():
            records.setdefault(kind, []).append(value)
    return records


def write_trace(path, records):
    """The reverse of read_trace. The first and last lines are added where they are missing."""
    records = {"cudatrace_format": [1], **records}
    records["end"] = records.pop("end", [True])
    lines = [json.dumps({kind: value}) for kind, values in records.items() for value in values]
    Path(path).write_bytes(zstandard.compress("\n".join([*lines, ""]).encode()))
    return path


def compile_c(output, source, *flags, compiler=CC, language="c"):
    """Compiles source text, or the file at a Path, into `output`."""
    output = Path(output)
    output.parent.mkdir(parents=True, exist_ok=True)
    is_file = isinstance(source, Path)
    inputs = [source] if is_file else ["-x", language, "-", "-x", "none"]
    command = [compiler, "-D_GNU_SOURCE", *inputs, "-o", output, "-Wl,--no-as-needed", *flags]
    result = run(*command, input=None if is_file else source)
    assert result.returncode == 0, result.stderr
    return output


def compile_library(output, source="int answer(void) { return 42; }", *flags, **options):
    """A shared object whose soname is its file name, unless a flag gives another."""
    soname = f"-Wl,-soname,{Path(output).name}"
    return compile_c(output, source, "-shared", "-fPIC", soname, *flags, **options)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return result
