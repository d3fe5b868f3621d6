"""The report on a real torch is true, short, and needs nothing but the trace."""

import shutil

import pytest

from lab.case import CASES, Case
from lab.expectations import SCREEN_LINES, report_text
from lab.oracles import library_owners, mapped_libraries, search_stages
from support.harness import PRELOAD, cudatrace, report

pytestmark = pytest.mark.lab

CUDA_TORCHES = [
    pytest.param("pip-cu124", "12.4", marks=pytest.mark.quick),
    ("pip-cu130", "13.0"),
    ("uv-cu126", "12.6"),
    ("conda-cu118", "11.8"),
]


def normalized(package):
    return package.lower().replace("_", "-")


@pytest.mark.parametrize(("env", "cuda"), CUDA_TORCHES)
def test_libraries_owners_and_rules_are_true(env, cuda, set_up, tmp_path):
    home = set_up(Case("maps", "python show_maps.py", env=env))
    maps = home.record(tmp_path / "trace").stdout
    libraries = report(tmp_path / "trace")["libraries"]
    assert {row["path"] for row in libraries} == mapped_libraries(maps) - {str(PRELOAD)}

    owners = library_owners(home.prefix)
    stages = search_stages(home.run(["env", "LD_DEBUG=libs,files"]).stderr)
    cuda_rows = [row for row in libraries if row["component"]]
    assert {"cudart", "cublas", "cublasLt", "cudnn"} <= {row["component"] for row in cuda_rows}
    for row in cuda_rows:
        origin, package = owners[row["path"]]
        assert (row["origin"], normalized(row["package"])) == (origin, normalized(package)), row
        assert row["found_by"] == stages.get(row["path"], "path"), row

    assert f"CUDA {cuda}" in report_text(tmp_path / "trace").splitlines()[0]


@pytest.mark.parametrize(("env", "reason"), [("pip-cu124", "RPATH"), ("conda-cu118", "RPATH")])
def test_a_toolkit_on_the_path_is_shown_as_unused(env, reason, set_up, tmp_path):
    exports = (
        "export CUDA_HOME=~/cuda-13.0 PATH=$PATH:~/cuda-13.0/bin LD_LIBRARY_PATH=~/cuda-13.0/lib"
    )
    toolkit = {"cuda-13.0": "nvcc-13.0"}
    home = set_up(Case("toolkit", "python detect.py", env=env, also=toolkit, bashrc=exports))
    home.record(tmp_path / "trace")
    text = report_text(tmp_path / "trace")
    assert len(text.splitlines()) <= SCREEN_LINES
    unused = text.partition("Not used")[2].partition("\n\n")[0]
    assert "cuda-13.0" in unused, text
    assert reason in unused, text


@pytest.mark.quick
def test_the_hidden_symbol_is_shown_and_no_harmless_probe(set_up, tmp_path):
    result = set_up(CASES["pip-torchvision-too-new"]).record(tmp_path / "trace")
    assert "VariableInfo" not in result.stdout + result.stderr

    text = report_text(tmp_path / "trace")
    assert "torch::autograd::VariableInfo::VariableInfo(at::Tensor const&, bool)" in text
    failed = report(tmp_path / "trace")["failed_loads"]
    (cause,) = [load for load in failed if not load["harmless"]]
    assert cause["name"].endswith("torchvision/_C.so")
    assert "undefined symbol: _ZN5torch8autograd12VariableInfo" in cause["error"]
    assert not [load["name"] for load in failed if load["harmless"] and load["name"] in text]


@pytest.mark.parametrize("name", ["pip-old-nvjitlink-on-path", "conda-torchvision-too-new"])
def test_the_report_is_the_same_after_the_environment_is_deleted(name, set_up, tmp_path):
    def reports():
        views = [["report"], ["report", "-v"], ["report", "--json"], ["why", "libc10.so"]]
        return [cudatrace(*view, tmp_path / "trace").stdout for view in views]

    home = set_up(CASES[name])
    home.record(tmp_path / "trace")
    before = reports()
    assert CASES[name].finding in before[2]
    shutil.rmtree(home.path)
    assert reports() == before
