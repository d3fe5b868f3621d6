"""What the analysis of a healthy run costs, by the number of packages that are installed."""

import json
import random
import resource
import statistics
import sys
import tempfile
from pathlib import Path

from support.environments import ISOLATED, PYTHON_FOLDER, Environment, write
from support.harness import cudatrace, run

FEW, MOST_SECONDS, MOST_GROWTH, ROUNDS = 300, 0.15, 11, 9
# About the mean of a real environment for machine learning.
FILES, REQUIREMENTS, OPTIONAL_REQUIREMENTS, DESCRIPTION_BYTES = 330, 4, 8, 10_000


def install(env, number, rng):
    """Only the records: a healthy run looks at no file that it did not load."""
    name, info = f"package{number}", f"package{number}-1.2.3.dist-info"
    needs = [f"package{rng.randrange(number + 1)} >=1.0,<2" for _ in range(REQUIREMENTS)]
    paths = [f"{name}/part{index // 20}/module{index}.py" for index in range(FILES)]
    paths += [f"{name}/_core.abi3.so"] * (number % 3 == 0) + [f"{info}/RECORD"]
    headers = [f"Name: {name}", "Version: 1.2.3", *(f"Requires-Dist: {n}" for n in needs)]
    headers += [f"Requires-Dist: x{n}>=1; extra == 'x'" for n in range(OPTIONAL_REQUIREMENTS)]
    write(env.site / info / "METADATA", "\n".join(headers) + "\n\n" + "x" * DESCRIPTION_BYTES)
    write(env.site / info / "RECORD", "".join(f"{p},sha256={'A' * 43},1000\n" for p in paths))
    write(env.site / info / "INSTALLER", env.installer)
    write(env.site / info / "WHEEL", "Tag: py3-none-any\n")
    if env.installer == "conda":
        files = [f"lib/{PYTHON_FOLDER}/site-packages/{path}" for path in paths]
        details = [{"_path": path, "sha256": "a" * 64, "size_in_bytes": 1000} for path in files]
        fields = {"channel": "conda-forge", "constrains": [], "depends": needs, "files": files}
        text = json.dumps(fields | {"paths_data": {"paths": details}}, indent=2)
        write(env.prefix / f"conda-meta/{name}-1.2.3-0.json", text)


def cpu_seconds(start):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert start().returncode == 0
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def analysis_seconds(installer, count):
    with tempfile.TemporaryDirectory() as folder:
        env, rng = Environment(Path(folder) / "env", installer), random.Random(0)
        for number in range(count):
            install(env, number, rng)
        program, trace = [env.python, "-c", "pass"], Path(folder) / "trace"
        return statistics.median(
            cpu_seconds(lambda: cudatrace("-o", trace, *program, env=ISOLATED))
            - cpu_seconds(lambda: run(*program, env=ISOLATED))
            for _ in range(ROUNDS)
        )


def main():
    missed = False
    for installer in ("pip", "conda"):
        few, many = analysis_seconds(installer, FEW), analysis_seconds(installer, 10 * FEW)
        print(
            f"{FEW} packages from {installer}: {few:.3f}s of CPU (at most {MOST_SECONDS}); "
            f"{10 * FEW}: {many:.3f}s, {many / few:.1f} times (at most {MOST_GROWTH})"
        )
        missed |= few > MOST_SECONDS or many > MOST_GROWTH * few
    sys.exit(missed)


if __name__ == "__main__":
    main()
