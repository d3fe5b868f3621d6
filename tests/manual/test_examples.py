"""What the documentation shows is what cudatrace prints, and what it says to type is understood."""

import re
import shlex

import pytest

from manual.examples import EXAMPLES
from manual.pages import PAGES, blocks, commands, make, options_of, shell_lines, spans
from support.harness import ROOT, cudatrace

MARKS = {"recorded": [], "lab": [pytest.mark.lab, pytest.mark.quick]}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.mark.parametrize(
    "example",
    [pytest.param(e, marks=MARKS[e.source], id=f"{e.page.name}: {e.command}") for e in EXAMPLES],
)
def test_an_example_shows_what_is_printed(example):
    remedy = "make docs" + " EXAMPLES=lab" * (example.source == "lab")
    assert example.shown == example.fresh(), f"run `{remedy}`"


@each_page
def test_no_sample_output_is_typed_by_hand(page):
    assert len(blocks(page, "console")) == len([e for e in EXAMPLES if e.page == page])
    assert [text for text in blocks(page, "") if "cudatrace: " in text] == []


def asking_for_help(line):
    """The arguments that a line gives cudatrace, with --help where its own options end."""
    found = re.search(r"(?:^|[ |])cudatrace (?!.*(?:\[|\.\.\.))(.*?)(?: [|&>#].*)?$", line)
    words = shlex.split(found[1]) if found else []
    if words and words[0] in commands():
        # A sentence may name an option without its value.
        is_mention = len(words) == 2 and words[1] in options_of(words[0])
        return None if is_mention else [*words, "--help"]
    own = 0
    while words[own:] and words[own].startswith("-") and words[own] != "--":
        own += 2 if words[own] in ("-o", "--output", "--format") else 1
    return [*words[:own], "--help"] if own else None


@each_page
def test_cudatrace_takes_the_options_that_a_page_gives_it(page):
    for words in filter(None, map(asking_for_help, shell_lines(page))):
        result = cudatrace(*words)
        assert (result.returncode, result.stderr) == (0, ""), words


@pytest.mark.parametrize("command", ["", *sorted(commands())])
def test_every_option_is_described_with_its_command(command):
    own_page = ROOT / f"docs/{command}.md"
    sections = (ROOT / "docs/commands.md").read_text().split("\n## ")
    titles = ("Options of every command", command or "Running a command")
    text = "".join(section for section in sections if section.split("\n")[0] in titles)
    text += " ".join(spans(own_page)) if own_page.exists() else ""
    assert options_of(command) - set(re.findall(r"--[a-z-]+", text)) == set()


@each_page
def test_the_make_targets_of_a_page_are_in_make_help(page):
    listed = set(re.findall(r"^  (\S+)", make("help"), re.MULTILINE))
    lines = [line.split("#")[0] for line in shell_lines(page) if line.startswith("make ")]
    words = {word for line in lines for word in shlex.split(line)[1:]}
    assert {word for word in words if re.fullmatch(r"[a-z][\w.-]*", word)} - listed == set()
