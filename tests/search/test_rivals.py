"""Why the other copies of a CUDA library lost."""

import pytest

from support.stamp import make_foreign

NAME = "libcurand.so.10"


@pytest.fixture
def copy_in(stamps, tmp_path):
    return lambda folder, name=NAME, **tags: stamps.library(tmp_path / folder / name, **tags)


def loss(run, winner, rival):
    (found,) = [r for r in run.files[str(winner)]["rivals"] if r["path"] == str(rival)]
    return found.get("loss"), found.get("rule"), found.get("tag_owner")


def test_each_reason_within_one_search(traced, stamps, copy_in, tmp_path):
    winner, later, named = copy_in("a"), copy_in("b"), copy_in("c")
    other_major, foreign = copy_in("b", "libcurand.so.9"), make_foreign(copy_in("d"))
    unsearched = copy_in("cuda/lib64")
    copy_in("cuda/lib64", "libcudart.so.12")
    app = stamps.program(tmp_path / "app", needed=[NAME], runpath=named.parent)
    path = f"{winner.parent}:{later.parent}:{foreign.parent}"
    run = traced(app, LD_LIBRARY_PATH=path, CUDA_HOME=tmp_path / "cuda")
    assert loss(run, winner, later) == ("searched_later", "ld_library_path", None)
    assert loss(run, winner, named) == ("searched_later", "runpath", str(app))
    assert loss(run, winner, other_major)[0] == "other_soname"
    assert loss(run, winner, foreign)[0] == "other_machine"
    assert loss(run, winner, unsearched)[0] == "not_searched"


@pytest.mark.parametrize("way", ["winner_by_path", "winner_preloaded", "winner_loaded_earlier"])
def test_a_copy_that_is_there_first_wins(traced, stamps, copy_in, tmp_path, way):
    winner, rival = copy_in("a"), copy_in("b")
    user = copy_in("b", "libuser.so", needed=[NAME], rpath="$ORIGIN")
    app = stamps.program(tmp_path / "app", runpath=winner.parent)
    first = f"0:{winner}" if way == "winner_by_path" else f"0:{NAME}"
    run = traced(app, first, f"0:{user}", LD_PRELOAD=winner if way == "winner_preloaded" else None)
    assert loss(run, winner, rival) == (way, "rpath", str(user))


def test_a_copy_that_loaded_too_did_not_lose(traced, stamps, copy_in, tmp_path):
    first, second = copy_in("a"), copy_in("b")
    app = stamps.program(tmp_path / "app")
    run = traced(app, f"0:{first}", f"0:{second}", LD_LIBRARY_PATH=second.parent)
    assert loss(run, first, second)[0] == "also_loaded"
