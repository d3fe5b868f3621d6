"""The manual page and the completions keep in step with the program's own help."""

import re
import shutil

import pytest

from manual.pages import commands, options_of
from support.harness import CUDATRACE, ROOT, run

COMPLETION = ROOT / "packaging/completion"


def options():
    return set().union(*map(options_of, {"", *commands()}))


def options_in(text):
    return set(re.findall(r"--[a-z][a-z-]*", text))


def test_the_manual_page_has_every_command_and_option():
    page = (ROOT / "docs/cudatrace.1").read_text().replace("\\-", "-")
    assert set(re.findall(r"\\fBcudatrace (\w+)", page)) == commands()
    assert options_in(page) == options()


@pytest.mark.parametrize("command", sorted(commands()))
def test_a_synopsis_and_a_zsh_completion_have_just_their_commands_options(command):
    own = options_of(command) - options_of("report")
    page = (ROOT / "docs/cudatrace.1").read_text().replace("\\-o\\fR", "--output")
    synopsis = re.search(rf"(?m)^\\fBcudatrace {command}\\fR.*(\n .*)*", page)[0]
    assert options_in(synopsis.replace("\\-", "-")) == own
    script = (COMPLETION / "cudatrace.zsh").read_text()
    assert options_in(re.search(rf"(?ms)^{command}\).*?;;", script)[0]) == own


@pytest.mark.skipif(not shutil.which("man"), reason="man is not installed")
def test_the_manual_page_formats_without_warnings():
    result = run("man", "--warnings", "-l", ROOT / "docs/cudatrace.1")
    assert result.stderr == ""
    assert "EXIT STATUS" in result.stdout


def test_zsh_completion_has_every_command_and_option():
    script = (COMPLETION / "cudatrace.zsh").read_text()
    assert set(re.findall(r"^    '([a-z]+):", script, re.MULTILINE)) == commands()
    assert options_in(script) == options()


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")
@pytest.mark.parametrize(
    ("typed", "completed"),
    [("docto", "doctor"), ("check --fail-on=w", "warning"), ("-q --no-a", "--no-audit")],
)
def test_zsh_completes(tmp_path, typed, completed):
    shutil.copy(COMPLETION / "cudatrace.zsh", tmp_path / "_cudatrace")
    script = """
        zmodload zsh/zpty; zpty shell zsh -f
        zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; echo rea""dy'
        zpty -w shell 'cudatrace() { echo "got:${*}:en""d"; }'
        zpty -r shell output '*ready*'
        zpty -w shell "cudatrace $1"$'\\t'
        zpty -r shell output '*:end*'; print -r -- ${output##*got:}"""
    result = run("zsh", "-fc", script, "zsh", typed, cwd=tmp_path, env={"TERM": "xterm"})
    assert f"{completed}:end" in result.stdout


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("insp", "inspect"),
        ("--no-a", "--no-audit"),
        ("check --req", "--require"),
        ("report --format m", "markdown"),
        ("why cudn", "cudnn"),
        ("-o trace readel", "readelf"),
    ],
)
def test_bash_completes(typed, offered):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _cudatrace "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    result = run("bash", "-c", script, COMPLETION / "cudatrace.bash", CUDATRACE, *typed.split())
    assert offered in result.stdout.split()
