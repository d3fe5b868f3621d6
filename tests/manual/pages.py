"""Reads the documentation, and asks the program and the Makefile what is so."""

import functools
import re

from support.harness import BUILD, ROOT, cudatrace, run

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def prose(page):
    return FENCED.sub("", page.read_text())


def blocks(page, language):
    return [text for kind, text in FENCED.findall(page.read_text()) if kind == language]


def spans(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


def shell_lines(page):
    """All that a reader may type: code spans, shell blocks, and what follows a prompt."""
    scripts = "".join(blocks(page, "sh") + blocks(page, "bash")).splitlines()
    return spans(page) + scripts + re.findall(r"^\$ (.*)", page.read_text(), re.MULTILINE)


@functools.cache
def commands():
    listing = cudatrace("--help").stdout.split("Other commands")[1].split("\n\n")[0]
    return set(re.findall(r"^  (\w+)", listing, re.MULTILINE))


def options_of(command):
    """The long options of a command, or for "" those of running a program."""
    text = cudatrace(*command.split(), "--help").stdout
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE))


def make(*arguments):
    result = run("make", "-s", f"BUILD={BUILD}", *arguments, cwd=ROOT)
    assert result.returncode == 0, result.stderr
    return result.stdout
