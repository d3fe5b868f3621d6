"""What watching for shown errors adds to a program that keeps logging one, in instructions."""

import re
import subprocess
import sys
import tempfile

from support.harness import CUDATRACE

ROUNDS = 500
PROGRAM = """
import logging, os, sys
logging.basicConfig(filename=os.devnull)
def serve(depth):
    return serve(depth - 1) if depth else int("x")
for _ in range(int(sys.argv[1])):
    try:
        serve(5)
    except ValueError:
        {}
"""
HANDLERS = ["logging.exception('failed')", "logging.warning('slow path')"]


def count(outside, source, rounds):
    with tempfile.NamedTemporaryFile() as log, tempfile.NamedTemporaryFile("w") as script:
        print(source, file=script, flush=True)
        valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no"]
        program = [f"--cachegrind-out-file={log.name}", sys.executable, "-S", script.name, rounds]
        command = ["env", "PYTHONHASHSEED=0", *outside, *valgrind, *map(str, program)]
        output = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    return int(re.findall(r"I\s+refs:\s+([\d,]+)", output)[-1].replace(",", ""))


for handler in HANDLERS:
    source = PROGRAM.format(handler)
    untraced, traced = (
        (count(outside, source, 1 + ROUNDS) - count(outside, source, 1)) / ROUNDS
        for outside in ([], [CUDATRACE, "-q", "-o", "/dev/null"])
    )
    print(f"{handler:32}{untraced:10,.0f} untraced, {100 * (traced / untraced - 1):+.1f}% traced")
