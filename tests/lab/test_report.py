"""The report on a real torch is true, short, and needs nothing but the trace."""

import shutil

import pytest

from lab.case import CASES, Case
from lab.expectations import SCREEN_LINES, case_parameters, report_text
from lab.oracles import library_owners, mapped_libraries, search_stages
from support.harness import PRELOAD, cudatrace, report, run

pytestmark = pytest.mark.lab

CUDA_TORCHES = [
    pytest.param("pip-cu124", "12.4", marks=pytest.mark.quick),
    ("pip-cu130", "13.0"),
    ("uv-cu126", "12.6"),
    ("conda-cu118", "11.8"),
]
HIDDEN_SYMBOL_CASES = ["pip-torchvision-too-new", "conda-torchvision-too-new"]
LOAD_THE_EXTENSION = (
    "python -c 'import sys, torch; torch.ops.load_library(sys.argv[1])'"
    " envs/train/lib/python3.??/site-packages/torchvision/_C.so"
)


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


@pytest.mark.parametrize(
    ("env", "needed"), [("pip-cu124", "libcudart.so.12"), ("conda-cu118", "libcudart.so.11.0")]
)
def test_a_toolkit_on_the_path_is_shown_as_unused(env, needed, set_up, tmp_path):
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
    assert needed in unused, text


@pytest.mark.parametrize("case", case_parameters(HIDDEN_SYMBOL_CASES))
def test_the_hidden_symbol_is_shown_and_no_harmless_probe(case, set_up, tmp_path):
    home = set_up(case)
    result = home.record(tmp_path / "trace")
    symbol = home.shell(LOAD_THE_EXTENSION).stderr.partition("undefined symbol: ")[2].strip()
    assert symbol not in result.stdout + result.stderr

    text = report_text(tmp_path / "trace")
    assert run("c++filt", symbol).stdout.partition("(")[0] in report_text(tmp_path / "trace", "-v")
    failed = report(tmp_path / "trace")["failed_loads"]
    causes = [load for load in failed if not load["harmless"]]
    assert causes[0]["name"].endswith("torchvision/_C.so")
    assert causes[0]["error"].endswith(f"undefined symbol: {symbol}")
    assert all("/torchvision/" in load["name"] for load in causes)
    # An absent driver has a note of its own.
    probes = {load["name"] for load in failed if load["harmless"]} - {"libcuda.so.1"}
    assert not [name for name in probes if name in text]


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
