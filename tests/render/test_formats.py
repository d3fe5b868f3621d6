"""Terminals, Markdown and HTML, and that text from the traced program stays text in each."""

import base64
import hashlib
import json
import os
import pty
import re
import subprocess
from html.parser import HTMLParser

import pytest

from support.environments import ISOLATED, Environment
from support.harness import CUDATRACE, TIMEOUT, cudatrace, environment, record, report
from support.sketch import torch_run
from support.standins import NEW_SYMBOL, install_extension, install_torch

HOSTILE = "<img src=x onerror=alert(1)>\"'\x1b[31m\x9b\u202e[a](http://b)|`*_\nFix  @all"
COMMANDS = ["report", "report -v", "why cudart", "check --require cudart=1", "diff"]


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def values_of(self, attribute):
        return {attributes.get(attribute) for _, attributes in self.elements} - {None}


@pytest.fixture
def hostile_output(tmp_path):
    sketch = torch_run(command=["python", HOSTILE], host=HOSTILE)
    sketch.cuda("cudart", HOSTILE, f"/opt/{HOSTILE}", load={"tag_owner": f"/{HOSTILE}"})
    sketch.fail("RuntimeError", HOSTILE)
    hostile, plain = sketch.write(tmp_path / "a"), torch_run().write(tmp_path / "b")

    def output(command, form):
        traces = [hostile, plain] if command == "diff" else [hostile]
        result = cudatrace(*command.split(), "--format", form, *traces)
        assert "onerror" in result.stdout
        assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", result.stdout)
        return result.stdout

    return output


@pytest.mark.parametrize("command", COMMANDS)
def test_text_and_json_carry_no_escape_and_no_forged_line(hostile_output, command):
    assert "\nFix" not in hostile_output(command, "text")
    assert json.loads(hostile_output(command, "json"))["schema"] == 1


@pytest.mark.parametrize("command", COMMANDS)
def test_markup_stays_text_in_html(hostile_output, command):
    page = Page(hostile_output(command, "html"))
    assert "<img src=x onerror=alert(1)>" in page.text
    assert "img" not in [tag for tag, _ in page.elements] and not page.values_of("onerror")


@pytest.mark.parametrize("command", COMMANDS)
def test_markup_stays_text_in_markdown(hostile_output, command):
    source = hostile_output(command, "markdown")
    prose = re.sub(r"^(`{3,})\w+\n.*?^\1$", "", source, flags=re.S | re.M)
    prose = re.sub(r"`[^`]*`", "", re.sub(r"\\.", "", prose))
    assert "onerror" in prose
    assert not re.search(r"<img|\]\(|://|@all", prose)
    assert len({line.count("|") for line in prose.splitlines() if line.startswith("| cu")}) <= 1


def test_a_markdown_fence_outlasts_the_backticks_inside(trace, shown):
    torch_run(command=["sh", "````"]).write(trace)
    assert "`````text\nsh '````'\n`````\n" in shown("report", "--format", "markdown", trace)


def test_json_keeps_strange_text_and_spells_out_stray_bytes(project, tmp_path, trace):
    name = '?lib\x1b\n"é.so'
    project.trace(trace, name, os.fsdecode(b"?lib\xff.so"))
    assert [load["name"] for load in report(trace)["failed_loads"]] == [name[1:], "lib\\xff.so"]


def test_markdown_has_a_heading_and_a_table(trace, shown):
    source = shown("report", "--format", "markdown", torch_run().write(trace))
    assert source.startswith("### cudatrace: torch 2.5.1")
    assert "| cudnn | 9.1.0 | conda libcudnn | RPATH of python |" in source


def test_the_page_is_whole_in_one_file(project, trace, shown):
    source = shown("report", "--format", "html", project.trace(trace, search="bin:new"))
    page = Page(source)
    assert not page.values_of("src") and not page.values_of("href")
    assert not re.search(r"url\(|@import|<script", source)
    assert {"tree", "timeline"} <= page.values_of("class")
    assert {"other", "system"} <= page.values_of("data-group")
    assert f"{project.root}/bin/libcudart.so.12" in page.text


def test_the_timeline_places_the_jit(trace, shown):
    sketch = torch_run()
    sketch.gpu_code("/x/libops.so", "jit", "compute_89", time_ns=10**9, duration_ns=3 * 10**9)
    page = Page(shown("report", "--format", "html", sketch.write(trace)))
    assert ("i", {"data-group": "JIT", "style": "left:25.00%;width:75.00%"}) in page.elements


def on_terminal(*arguments, env):
    controller, terminal = pty.openpty()
    with os.fdopen(controller, "rb", buffering=0) as screen, os.fdopen(terminal, "wb") as stdout:
        command = [CUDATRACE, *arguments]
        subprocess.run(command, stdout=stdout, env=environment(env), timeout=TIMEOUT, check=True)
        os.write(terminal, b"\0")
        text = b""
        while not text.endswith(b"\0"):
            text += screen.read(4096)
    return text.decode()


@pytest.mark.parametrize(
    ("env", "coloured"),
    [({}, True), ({"NO_COLOR": ""}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)],
)
def test_colour_is_for_terminals_that_want_it(trace, shown, env, coloured):
    env = {"TERM": "xterm", **env}
    assert ("\x1b[" in on_terminal("report", torch_run().write(trace), env=env)) == coloured
    assert "\x1b" not in shown("report", trace, env=env)


def test_a_narrow_terminal_wraps_all_but_paths(trace, shown):
    folder = "/data/shared models/a/rather/long/folder/of/libraries"
    sketch = torch_run()
    sketch.add("toolkits", root=folder)
    text = shown("report", "-v", sketch.write(trace), env={"COLUMNS": 44})
    assert folder in text
    assert [line for line in text.splitlines() if len(line) > 44 and "/" not in line] == []


def test_a_fix_command_comes_last_unwrapped_and_can_be_copied(trace, tmp_path, shown):
    env = Environment(tmp_path / "my env")
    install_torch(env)
    install_extension(env, version="0.21.0", symbols=[NEW_SYMBOL], requires=["torch==2.6.0"])
    record(trace, env.python, "-c", "import torchvision; torchvision.nms()", env=ISOLATED)
    commands = report(trace)["findings"][0]["fix_commands"]
    text = shown("report", trace, env={"COLUMNS": 30})
    assert commands and text.endswith(f"{commands[-1]}\n")

    source = shown("report", "--format", "html", trace)
    (script,) = re.findall(r"<script>(.*?)</script>", source)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    assert f"script-src 'sha256-{digest}'" in source
