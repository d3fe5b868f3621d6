"""What the text report says."""

import shutil

import pytest

from support.harness import cudatrace, read_trace, report, write_trace
from support.sketch import TOOLKIT, Sketch, torch_run


def line_with(text, word):
    (line,) = [line for line in text.splitlines() if line.strip().startswith(word)]
    return " ".join(line.split())


def test_the_first_line_says_which_runtime_torch_uses(trace, shown):
    text = shown("report", torch_run().write(trace))
    assert text.splitlines()[0] == (
        "cudatrace: torch 2.5.1 (built for CUDA 12.4) loaded CUDA runtime 12.4.127 "
        'from conda env "train". No problems.'
    )
    assert line_with(text, "cublas") == "cublas 12.4.5.8 conda libcublas RPATH of python"
    assert text.splitlines()[-1] == f"Trace: {trace}"


def test_torchs_runtime_is_the_one_that_it_binds_to(trace, shown):
    sketch = Sketch()
    sketch.cuda("cudart", "11.8.89", "/opt/old", path="/opt/old/libcudart.so.11.0")["soname"] = (
        "libcudart.so.11.0"
    )
    sketch.torch()
    sketch.cuda("cudart", "12.4.127")
    first = shown("report", sketch.write(trace)).splitlines()[0]
    assert 'CUDA runtime 12.4.127 from conda env "train", and 1 other copy' in first


def test_a_cpu_build_is_not_credited_with_anothers_runtime(trace, shown):
    sketch = Sketch()
    sketch.torch(cuda=None)
    assert "torch 2.5.1 (a CPU build) loaded no CUDA library" in shown(
        "report", sketch.write(trace)
    )
    sketch.cuda("cudart", "12.4.127")
    assert "ran in a program that loaded CUDA runtime" in shown("report", sketch.write(trace))


def test_the_unused_toolkit_has_its_reason(trace, shown):
    text = shown("report", torch_run().write(trace))
    assert line_with(text, "Not used") == (
        f"Not used CUDA 13.0 in {TOOLKIT}. "
        "Its cudart lost: RPATH of python is searched before ld.so.cache."
    )
    assert "searched before LD_LIBRARY_PATH and the system" in line_with(text, "Why")


@pytest.mark.parametrize(
    ("package", "listed"), [("nvidia-cuda-cupti-cu12", True), ("triton", False)]
)
def test_a_copy_that_a_package_keeps_for_itself_is_no_rival(trace, shown, package, listed):
    sketch = Sketch()
    sketch.add("packages", record="wheel", installer="pip", name=package)
    rival = sketch.file("/site/libcupti.so.12", component="cupti", origin="pip", package="wheel")
    sketch.cuda("cupti", "13.0", rivals=[{"path": rival["path"], "loss": "other_soname"}])
    assert ("Not used" in shown("report", sketch.write(trace))) == listed


def test_a_table_names_the_rows_that_did_not_fit(trace, shown):
    sketch = torch_run()
    for index in range(40):
        sketch.cuda(f"nppi{index:02}", f"12.{index}", "/opt")
    text = shown("report", sketch.write(trace))
    assert "cudart" in text and len(text.splitlines()) < 20
    assert " more" in line_with(text, "...")


def test_libraries_that_came_with_the_runtime_share_a_row(trace, shown):
    sketch = torch_run()
    for name in "cufft", "curand":
        sketch.cuda(name, "11.2")
    assert "cufft and curand" in line_with(shown("report", sketch.write(trace)), "Also from conda")


def test_the_first_line_says_when_a_gpu_was_asked_for_in_vain(trace, shown):
    sketch = torch_run()
    assert "No GPU" not in shown("report", sketch.write(trace)).splitlines()[0]
    asker = "/x/libcudart.so.12"
    sketch.add(
        "loads", process=1, kind="dlopen", name="libcuda.so.1", failed=True, requested_by=asker
    )
    assert shown("report", sketch.write(trace)).startswith("cudatrace: No GPU was used. ")


def test_a_static_copy_does_not_hide_a_shared_runtime_that_was_not_found(trace, shown):
    sketch = Sketch()
    sketch.file(sketch.python, static_cudart=True)
    sketch.add("loads", process=1, kind="dlopen", name="libcudart.so.12", failed=True)
    first = shown("report", sketch.write(trace)).splitlines()[0]
    assert "loaded no shared CUDA runtime, though it looked for libcudart.so.12" in first


def test_a_toolkit_that_was_used_is_not_called_unused(trace, shown):
    sketch = Sketch()
    sketch.cuda("cudart", "13.0.96", f"{TOOLKIT}/lib64", origin="system", toolkit=TOOLKIT)
    sketch.add("toolkits", root=TOOLKIT, version="13.0")
    text = shown("report", sketch.write(trace))
    assert f"from the toolkit in {TOOLKIT}" in text
    assert "Not used" not in text


def test_driver_runtime_and_toolkit_are_three_layers(trace, shown):
    sketch = torch_run()
    sketch.add(
        "driver", path="/lib/libcuda.so.1", version="575.57", cuda_version="12.9", init_result=0
    )
    text = shown("report", "-v", sketch.write(trace))
    assert line_with(text, "Driver").startswith("Driver 575.57, runs CUDA up to 12.9")
    assert line_with(text, "Runtime").startswith("Runtime 12.4.127")
    assert line_with(text, "Toolkit").startswith(f"Toolkit 13.0 in {TOOLKIT}")


def test_reasons_that_were_inferred_or_chosen_by_torch_say_so(trace, shown):
    sketch = Sketch()
    caller = sketch.torch().replace("lib/libtorch_cuda.so", "__init__.py")
    sketch.cuda("cudart", "12.4.127", load={"found_by_observed": False})
    sketch.cuda("cublas", "12.4.5.8", load={"found_by": "path", "python_caller": caller})
    text = shown("report", sketch.write(trace))
    assert line_with(text, "cudart").endswith("RPATH of python (inferred)")
    assert line_with(text, "cublas").endswith("chosen by torch's preload")


def test_a_static_runtime_is_reported_as_such(trace, shown):
    sketch = Sketch(command=["./app"])
    sketch.file(sketch.python, static_cudart=True, static_cudart_version="12.9")
    text = shown("report", sketch.write(trace))
    assert "app has CUDA runtime 12.9, linked statically into python" in text
    assert line_with(text, "cudart").startswith("cudart (static) 12.9")


def test_the_parts_of_one_cudnn_share_a_row_and_a_stray_part_does_not(trace, shown):
    sketch = Sketch()
    for part in ("cudnn", "cudnn_graph", "cudnn_ops"):
        sketch.cuda(part, "9.1.0", "/opt/cudnn")
    sketch.cuda("cudnn_cnn", "9.1.0", "/usr/lib")
    text = shown("report", sketch.write(trace))
    assert "cudnn +2 parts" in text and "cudnn_ops" not in text and "cudnn_cnn" in text
    assert "cudnn_ops" in shown("report", "-v", trace)


def test_gpu_code_is_folded_by_library_and_predictions_stand_apart(trace, shown):
    sketch = torch_run()
    sketch.add("gpus", name="NVIDIA H100", arch="sm_90")
    for count in (10, 4):
        sketch.gpu_code("/x/libops.so", "jit", "compute_89", count=count, duration_ns=10**8)
    sketch.gpu_code("/x/libblas.so", "sass", "sm_90", observed=False)
    text = shown("report", sketch.write(trace))
    observed, predicted = text.split("predicted from its images")
    assert "GPU code on NVIDIA H100 (sm_90)" in observed
    assert (
        line_with(observed, "libops.so") == "libops.so JIT from compute_89 PTX: 14 modules, 200 ms"
    )
    assert line_with(predicted, "libblas.so") == "libblas.so SASS sm_90: 1 module"


def test_jit_time_says_when_it_is_a_sum_and_when_it_will_be_paid_again(trace, shown):
    sketch = torch_run()
    for process in (1, 2):
        sketch.gpu_code("/x/libops.so", "jit", "compute_89", process=process, duration_ns=10**8)
    sketch.add("jit_cache", disabled=True)
    row = line_with(shown("report", sketch.write(trace)), "libops.so")
    assert row.endswith("200 ms, summed over 2 processes, not cached")


def test_a_part_of_the_driver_gets_a_row_only_when_it_is_of_another_release(trace, shown):
    sketch = torch_run()
    path = sketch.cuda("cuda", "575.57", "/usr/lib")["path"]
    sketch.add("driver", path=path, version="575.57")
    sketch.cuda("nvidia-ptxjitcompiler", "575.57", "/usr/lib")
    sketch.cuda("nvidia-ml", "570.86", "/usr/lib")
    text = shown("report", sketch.write(trace))
    assert "nvidia-ml" in text and "ptxjitcompiler" not in text


@pytest.mark.parametrize("columns", [None, 40, 80])
def test_a_crowded_trace_fits_one_screen(trace, shown, columns):
    sketch = torch_run()
    sketch.fail("RuntimeError", "CUDA says " + "no " * 5000)
    for index in range(200):
        sketch.cuda("nvrtc", f"12.{index}", f"/opt/{index}")
        sketch.gpu_code(f"/x/lib{index}.so", "sass", "sm_90")
        sketch.add("toolkits", root=f"/opt/cuda-{index}")
        sketch.add("gaps", detail=f"process {index} went untraced")
    lines = shown("report", sketch.write(trace), env={"COLUMNS": columns}).splitlines()
    assert len(lines) < 20
    assert "add -v" in lines[-2] and lines[-1] == f"Trace: {trace}"
    assert any(line.startswith("Incomplete") for line in lines)
    assert "lib199.so" in shown("report", "-v", trace)


def test_an_incomplete_trace_is_never_given_a_clean_bill(trace, shown):
    sketch = torch_run()
    sketch.add("gaps", kind="records_lost", detail="some records were lost")
    text = shown("report", sketch.write(trace))
    assert "incomplete" in text.splitlines()[0]
    assert "some records were lost" in text and "No problems" not in text


@pytest.mark.parametrize("ending", [{"exit_code": 3}, {"exit_signal": 11}, {"exit_signal": 15}])
def test_a_run_that_did_not_succeed_never_has_no_problems(trace, shown, ending):
    sketch = torch_run()
    del sketch.run["exit_code"]
    sketch.run.update(ending)
    assert "No problems" not in shown("report", sketch.write(trace))


def test_a_failure_that_matches_no_rule_blames_nothing(trace, shown):
    text = shown("report", torch_run(exit_code=3).write(trace))
    assert "no known cause" in text.splitlines()[0]
    assert line_with(text, "You saw") == "You saw exit status 3"
    assert "Fix" not in text


def test_a_cause_leads_and_comes_with_its_fix(project, trace, shown):
    project.trace(trace, "libcudart.so.12", search="nowhere")
    (finding, *_) = report(trace)["findings"]
    text = shown("report", trace)
    assert text.splitlines()[0] == f"cudatrace: {finding['title']}"
    assert finding["id"] in text
    assert all(line in text for line in finding["fix"].splitlines())


def test_harmless_probes_show_only_with_verbose(project, trace, shown):
    project.trace(trace, "?liboptional.so.1", "libcudart.so.12")
    text = shown("report", trace)
    assert f"opener loaded CUDA runtime 12.4.127 from {project.new.parent}. No problems." in text
    assert "liboptional" not in text
    assert "liboptional" in shown("report", "-v", trace)


def test_a_program_without_cuda_gets_a_short_report():
    result = cudatrace("true")
    assert result.stderr.startswith("\ncudatrace: true loaded no CUDA library. No problems.\n")
    assert len(result.stderr.splitlines()) == 3


@pytest.mark.parametrize("form", ["text", "json", "markdown", "html"])
def test_a_trace_gives_the_same_report_anywhere(other_project, trace, shown, form):
    other_project.trace(trace, search="new:old")
    before = shown("report", "--format", form, trace)
    shutil.rmtree(other_project.root)
    elsewhere = {"HOME": "/nowhere", "LD_LIBRARY_PATH": "/other", "TZ": "Asia/Tokyo"}
    assert shown("report", "--format", form, trace, env=elsewhere, cwd="/") == before


@pytest.mark.parametrize("form", ["text", "json", "markdown", "html"])
def test_every_command_copes_when_a_kind_of_record_is_missing(project, tmp_path, form):
    whole = project.trace(tmp_path / "whole.trace", "libcudart.so.12", "libabsent.so")
    records = read_trace(whole)
    for kind in records.keys() - {"cudatrace_format", "end"}:
        part = write_trace(tmp_path / "part.trace", {**records, kind: []})
        for command in (["report", "-v"], ["why", "cudart"], ["check"], ["diff", whole]):
            result = cudatrace(*command, "--format", form, "--redact", part)
            assert result.returncode in (0, 1) and result.stdout, (kind, command, result.stderr)


def test_a_long_list_of_further_errors_gives_way_to_the_fix(trace, shown):
    sketch = torch_run(exit_code=1)
    for index in range(40):
        sketch.gpu_code(f"/lib/lib{index}.so", "failed", "compute_80", result=222)
    text = shown("report", sketch.write(trace))
    assert "\nAlso " in text and "\nFix " in text and len(text.splitlines()) < 20
