"""Links, and the files and ids that pages and comments name, lead somewhere."""

import re

import pytest

from manual.pages import PAGES, prose, spans
from support.harness import ROOT, cudatrace

FOLDERS = ["analyzer", "preload", "tests", "docs", "mk", "packaging", "scripts", "examples"]
PATH = re.compile(rf"(?<![\w/.$}}-])(?:{'|'.join(FOLDERS)})/[\w/*.-]*[\w/*]")
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    for target in re.findall(r'(?:\]\(|src=")(?!https:)([^)"]+)', prose(page)):
        name, _, anchor = target.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_and_paths_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), target
    paths = [path for span in spans(page) for path in PATH.findall(span)]
    assert [path for path in paths if not any(ROOT.glob(path))] == []


def test_the_readme_leads_to_every_page():
    readme = ROOT / "README.md"
    assert set(PAGES) - {target for target, _ in links(readme)} <= {readme}


def test_comments_name_no_source_file_that_is_gone():
    sources = [path for top in ("analyzer", "preload") for path in (ROOT / top).rglob("*.[ch]")]
    known = [f"/{path.relative_to(ROOT)}" for top in FOLDERS for path in (ROOT / top).rglob("*.c")]
    gone = [
        (source.name, name)
        for source in sources
        for comment in COMMENT.findall(source.read_text())
        if "glibc" not in comment
        for name in re.findall(r"(?<![\w/.])[\w/]+\.c\b", comment)
        if not any(path.endswith(f"/{name}") for path in known)
    ]
    assert gone == []


def test_each_finding_has_one_row_with_a_cause_and_a_fix():
    refusal = cudatrace("check", "--ignore", "?").stderr
    ids = re.findall(r"[a-z-]+", refusal.split("the ids are")[1].split(".")[0])
    text = (ROOT / "docs/findings.md").read_text()
    rows = re.findall(r"^\| `([a-z-]+)` \| [^|]{20,} \| [^|]{10,} \|$", text, re.MULTILINE)
    assert sorted(rows) == sorted(ids)
