import pytest

from support.harness import compile_library, cudatrace, cudatrace_json
from support.sketch import Sketch, torch_run


@pytest.mark.parametrize(
    "name", ["cudart", "CUDART", "libcudart", "libcudart.so.12", "libcudart.so.12.4.127"]
)
def test_a_library_answers_to_each_of_its_names(project, trace, shown, name):
    text = shown("why", name, project.trace(trace))
    assert text.startswith(f"cudatrace: cudart 12.4.127 is from {project.new.parent}, found by LD_")


def test_it_gives_the_requester_each_place_the_winner_and_the_losers(project, trace, shown):
    project.trace(trace, search="bin:new:old")
    lines = [" ".join(line.split()) for line in shown("why", "cudart", trace).splitlines()]
    assert f"Asked by {project.program}" in lines
    miss = lines.index(f"no {project.root}/bin/libcudart.so.12")
    assert lines[miss + 1] == f"found {project.root}/new/libcudart.so.12"
    assert "it comes later in LD_LIBRARY_PATH" in lines[lines.index(f"Lost {project.old}") + 1]
    (library,) = cudatrace_json("why", "cudart", trace)["libraries"]
    assert library["trail"][-1]["path"] == f"{project.root}/new/libcudart.so.12"


def test_a_search_that_was_not_observed_is_marked(project, trace, shown):
    project.trace(trace, flags=["--no-audit"])
    assert "LD_LIBRARY_PATH (inferred)" in shown("why", "cudart", trace).splitlines()[0]


def test_a_failed_load_has_the_loaders_words_and_the_symbol(project, tmp_path, trace, shown):
    plugin = compile_library(
        tmp_path / "libplugin.so", "int _Z4gonei(); int f() { return _Z4gonei(); }"
    )
    text = shown("why", "libplugin.so", project.trace(trace, plugin))
    assert "failed to load" in text.splitlines()[0] and "undefined symbol: _Z4gonei" in text
    assert "gone(int)" in text


def test_a_copy_that_was_let_go_is_not_called_missing(trace, shown):
    sketch = Sketch()
    sketch.cuda("nvJitLink", "12.1.105", "/opt/old", load={"failed": True})
    first = shown("why", "nvJitLink", sketch.write(trace)).splitlines()[0]
    assert "was found at /opt/old/libnvJitLink.so.1, but the request that needed it failed" in first


def test_a_library_that_never_loaded(trace, shown):
    sketch = torch_run()
    assert "nccl never loaded: nothing asked for it." in shown("why", "nccl", sketch.write(trace))
    other_major = shown("why", "libcudart.so.11.0", trace)
    assert "never loaded" in other_major and "libcudart.so.12 did load" in other_major
    sketch.add("gaps", detail="some records were lost")
    assert "nccl was not seen to load." in shown("why", "nccl", sketch.write(trace))


@pytest.mark.parametrize(
    ("typed", "meant"), [("cudrat", "cudart"), ("libcudn.so.9", "libcudnn.so.9")]
)
def test_a_typo_gets_a_suggestion(trace, typed, meant):
    result = cudatrace("why", typed, torch_run().write(trace))
    assert result.returncode == 2 and f"Did you mean {meant}?" in result.stderr


def test_it_needs_a_name():
    result = cudatrace("why")
    assert result.returncode == 2 and "name a library" in result.stderr


def test_cuda_is_said_to_mean_the_driver(project, trace, shown):
    text = shown("why", "cuda", project.trace(trace))
    assert text.startswith("cudatrace: The driver (libcuda) never loaded")
