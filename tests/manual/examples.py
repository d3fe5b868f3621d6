"""The sample output in the documentation. `make docs` runs this module, which rewrites it.

A console block holds one command and what it prints at 80 columns, less the trace's path. When its
last line is `...`, it shows only the first paragraphs. The comment before it names the source:

    <!-- recorded: CASE -->               the trace of a lab case, as the latest
    <!-- recorded: a.trace=CASE ... -->   several, under those names
    <!-- lab: CASE -->                    a run in that case's real environment
"""

import re
import shlex
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from lab.case import CASES
from lab.fixtures import fixture_path
from lab.home import temporary_home
from support.harness import CUDATRACE, cudatrace

from .pages import PAGES, commands

BLOCK = re.compile(r"<!-- (recorded|lab): (.*) -->\n```console\n\$ (.*)\n((?s:.*?))```$", re.M)
ELLIPSIS = "...\n"
LATEST = "run.trace"


@dataclass
class Example:
    page: Path
    source: str
    cases: str
    command: str
    shown: str

    def block(self, output):
        return f"<!-- {self.source}: {self.cases} -->\n```console\n$ {self.command}\n{output}```"

    def replay(self, folder):
        words = shlex.split(self.command)[1:]
        if words[0] not in commands():
            assert shlex.join(words) == CASES[self.cases].command
            words = ["report"]
        for entry in self.cases.split():
            name, _, case = entry.rpartition("=")
            shutil.copy(fixture_path(CASES[case]), folder / (name or LATEST))
            words += [] if name else [LATEST]
        return cudatrace(*words, cwd=folder, env={"COLUMNS": 80}).stdout

    def run_in_lab(self):
        with temporary_home(CASES[self.cases]) as home:
            settings = f"export COLUMNS=80 PATH={shlex.quote(str(CUDATRACE.parent))}:$PATH"
            output = home.shell(f"{settings}\n{self.command} 2>&1").stdout
            return output.replace(str(home.path), "/home/user")

    def fresh(self):
        with tempfile.TemporaryDirectory() as folder:
            output = self.run_in_lab() if self.source == "lab" else self.replay(Path(folder))
        output = re.sub(r"(?m)^Trace: .*\n", "", output).lstrip("\n")
        if not self.shown.endswith(ELLIPSIS):
            return output
        paragraphs = output.split("\n\n")[: self.shown.count("\n\n") + 1]
        return "\n\n".join(paragraphs).rstrip() + "\n" + ELLIPSIS


EXAMPLES = [Example(page, *found) for page in PAGES for found in BLOCK.findall(page.read_text())]

if __name__ == "__main__":
    for example in EXAMPLES:
        if example.source in sys.argv[1:]:
            old, new = example.block(example.shown), example.block(example.fresh())
            example.page.write_text(example.page.read_text().replace(old, new))
