"""The lab's own cache and clones, with nothing downloaded."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from lab.clone import clone
from lab.store import built


@dataclass
class Recipe:
    version: str

    def build(self, prefix):
        prefix.mkdir()
        (prefix / self.version).touch()


class InterruptedRecipe(Recipe):
    def build(self, prefix):
        prefix.mkdir()
        (prefix / "half").touch()
        raise InterruptedError


@pytest.fixture(autouse=True)
def private_lab(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDATRACE_LAB", str(tmp_path))


def contents(folder):
    return [path.name for path in folder.iterdir()]


def test_concurrent_callers_share_one_build():
    def build_and_mark(caller):
        (built("env", Recipe("1")) / f"caller-{caller}").touch()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(build_and_mark, range(8)))
    assert len(contents(built("env", Recipe("1")))) == 1 + 8


def test_an_interrupted_build_is_not_taken_for_the_one_before():
    built("env", Recipe("1"))
    with pytest.raises(InterruptedError):
        built("env", InterruptedRecipe("2"))
    assert contents(built("env", Recipe("1"))) == ["1"]


def test_a_changed_recipe_is_built_again():
    built("env", Recipe("1"))
    assert contents(built("env", Recipe("2"))) == ["2"]


def test_a_clones_scripts_act_on_the_clone(tmp_path):
    source, target = tmp_path / "source", tmp_path / "target"
    (source / "bin").mkdir(parents=True)
    (source / "bin/pip").write_text(f"#!{source}/bin/python\n")
    (source / "bin/python").write_bytes(b"\x7fELF\0")
    clone(source, target)
    assert (target / "bin/pip").read_text() == f"#!{target}/bin/python\n"
    assert (source / "bin/pip").read_text() == f"#!{source}/bin/python\n"
    assert (target / "bin/python").samefile(source / "bin/python")
