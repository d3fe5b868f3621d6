"""The recipes of docs/architecture.md are followed to the letter, in a copy of the files."""

import json
import re
import shlex

import pytest
import zstandard

from lab.fixtures import FIXTURES
from manual.pages import blocks, make
from support.environments import ISOLATED, Environment, write
from support.harness import PRELOAD, ROOT, run, trace_text

# Where a row goes in each table: before this.
ROW_PLACES = {
    "analyzer/rules/table.def": r"\Z",
    "analyzer/knowledge/frameworks.c": r"(?m)^    \{0\},$",
    "analyzer/fix/installers/table.def": r"ROW",
}
LINK = """extended: ; $(CC) -I$(COPY)/analyzer $(ANALYZER_FLAGS) $(WARNINGS) -Werror $(CFLAGS) \
    $$(find $(COPY) -name '*.c') analyzer/rules/table.c analyzer/fix/installers/target.c \
    $(LDFLAGS) $(ANALYZER_MAIN) \
    $(ANALYZER_ARCHIVE) $(ANALYZER_LIBS) $(ANALYZER_ARCHIVE) $(STATIC) -o $(COPY)/bin/cudatrace"""


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """Runs a cudatrace that has the page's three examples, and returns its JSON."""
    copy = tmp_path_factory.mktemp("extended")
    for code in blocks(ROOT / "docs/architecture.md", "c"):
        name = code.split()[1]
        if name in ROW_PLACES:
            table = (ROOT / name).read_text()
            place = re.search(ROW_PLACES[name], table).start()
            code = table[:place] + code + table[place:]
        write(copy / name, code)
    (copy / "bin").mkdir()
    (copy / "lib").symlink_to(PRELOAD.parent.parent)
    make(f"--eval={LINK}", f"COPY={copy}", "extended")

    def extended(*words, **variables):
        result = run(copy / "bin/cudatrace", *words, env=ISOLATED | variables)
        return json.loads(result.stdout or result.stderr)

    return extended


def test_the_rule(extended):
    (finding,) = extended("--json", "true", CUDA_CACHE_DISABLE="1")["findings"]
    assert (finding["id"], finding["severity"]) == ("cache-off", "warning")
    assert finding["fix"] == "unset CUDA_CACHE_DISABLE"
    assert extended("--json", "true", CUDA_CACHE_DISABLE="0")["findings"] == []


def test_the_framework(extended, tmp_path):
    env = Environment(tmp_path / "env")
    env.record("mxnet-cu117", "1.9.1", [write(env.site / "mxnet/__init__.py")])
    (framework,) = extended("--json", env.python, "-c", "import mxnet")["frameworks"]
    assert (framework["name"], framework["version"]) == ("mxnet", "1.9.1")


def test_the_installer(extended, tmp_path):
    original, moved = FIXTURES / "pip-torchvision-too-new.trace", tmp_path / "nix.trace"
    text = trace_text(original).replace("/home/user/envs", "/nix/store")
    moved.write_bytes(zstandard.compress(text.encode()))
    finding = extended("report", "--json", moved)["findings"][0]
    assert finding["fix_commands"] == [] and "in your flake" in finding["advice"]
    assert "pip install" in extended("report", "--json", original)["findings"][0]["fix"]


def test_the_compilation_database_compiles_each_kind_of_file(tmp_path):
    database = tmp_path / "compile_commands.json"
    make("compile_commands.json", f"COMPILE_COMMANDS={database}")
    entries = {entry["file"]: entry for entry in json.loads(database.read_text())}
    for name in ("analyzer/cli/command.c", "preload/driver/driver.c", "tests/unit/base_test.c"):
        words = shlex.split(entries[name]["command"])
        result = run(*words, "-fsyntax-only", cwd=entries[name]["directory"])
        assert (result.returncode, result.stderr) == (0, "")
