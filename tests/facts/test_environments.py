"""Python environments, and the frameworks and CUDA packages in them."""

import sys

import pytest

from support.environments import Environment, site_of, write
from support.harness import compile_library


def python(gather, env, code="pass", variables=None):
    """The tracer hears from an interpreter once it has loaded an extension."""
    return gather(env.python, "-c", f"import ctypes; {code}", env=variables)


def write_torch(site, version, cuda):
    source = f"__version__ = {version!r}\ncuda: 'str | None' = {cuda!r}\nhip = None\n"
    write(site / "torch/version.py", source)
    return write(site / "torch/__init__.py").parent


def pick(record, *keys):
    return tuple(record.get(key) for key in keys)


@pytest.mark.parametrize(
    "installer, kind, has_pip",
    [("pip", "venv", True), ("uv", "uv", None), ("conda", "conda", True)],
)
def test_kinds_of_environment(tmp_path, gather, installer, kind, has_pip):
    env = Environment(tmp_path / "my énv", installer)
    facts = python(gather, env)
    (found,) = facts.all("environments")
    assert pick(found, "kind", "installer", "has_pip") == (kind, installer, has_pip)
    assert pick(found, "name", "python", "used") == ("my énv", str(env.python), True)
    assert found["python_version"] == ".".join(map(str, sys.version_info[:3]))
    assert found["site_packages"] == [str(env.site)]
    assert facts.all("pythons")[0]["environment"] == found["prefix"] == str(env.prefix)


def test_the_tools_for_a_fix_are_real_programs(tmp_path, gather):
    base = Environment(tmp_path / "base", "conda")
    env = Environment(base.prefix / "envs/train", "conda")
    conda = write(base.prefix / "bin/conda", executable=True)
    micromamba, uv = (write(tmp_path / "bin" / n, executable=True) for n in ("micromamba", "uv"))
    variables = {"PATH": uv.parent}
    (found,) = python(gather, env, variables=variables).all("environments")
    assert pick(found, "base", "conda", "uv") == (str(base.prefix), str(conda), str(uv))

    write(env.prefix / "conda-meta/history", "# cmd: /gone/micromamba install x\n")
    (found,) = python(gather, env, variables=variables).all("environments")
    assert found["conda"] == str(micromamba)


def test_every_copy_of_a_framework_in_the_order_of_sys_path(tmp_path, gather):
    env = Environment(tmp_path / "env", user_site=True)
    active = Environment(tmp_path / "active", "conda")
    stray = write_torch(tmp_path / "extra", "2.4.0+cpu", None)
    own = write_torch(env.site, "2.5.1+cu124", "12.4")
    user = write_torch(site_of(tmp_path / "user"), "2.3.0", "12.1")
    other = write_torch(active.site, "2.5.1", "11.8")
    info = env.record("torch", "2.5.1", [own])
    variables = {
        "PYTHONPATH": stray.parent,
        "PYTHONUSERBASE": tmp_path / "user",
        "CONDA_PREFIX": active.prefix,
    }
    facts = python(gather, env, "import torch", variables)
    found = [f for f in facts.all("frameworks") if f["directory"].startswith(str(tmp_path))]
    keys = "directory", "place", "imported", "version", "built_for_cuda", "cpu_only", "package"
    assert [pick(framework, *keys) for framework in found] == [
        (str(stray), "pythonpath", True, "2.4.0+cpu", None, True, None),
        (str(user), "user_site", None, "2.3.0", "12.1", None, None),
        (str(own), "environment", None, "2.5.1+cu124", "12.4", None, str(info)),
        (str(other), "active_environment", None, "2.5.1", "11.8", None, None),
    ]
    assert [pick(e, "used", "activated_by") for e in facts.all("environments")] == [
        (True, None),
        (None, "CONDA_PREFIX"),
    ]


TENSORFLOW_INFO = "tensorflow/python/platform/build_info.py"
ONNX_INFO = "onnxruntime/capi/build_and_package_info.py"


@pytest.mark.parametrize(
    "files, built_for",
    [
        ({"torch/version.py": 'cuda = "11.8"\r\nhip = None\r\n'}, ("11.8", None, None)),
        ({"torch/version.py": "cuda = None\nhip = '6.2.41133-dd7f'\n"}, (None, "6.2", None)),
        ({"torch/version.py": "cuda = None\nxpu = '20250101'\n"}, (None, None, None)),
        ({"torch/version.py": "cuda_arch = None\n"}, (None, None, None)),
        ({"torch/unbuilt.py": ""}, (None, None, None)),
        ({TENSORFLOW_INFO: "i = D([('cuda_version', '12.5.1')])"}, ("12.5", None, None)),
        ({TENSORFLOW_INFO: "i = {'is_cuda_build': False}"}, (None, None, True)),
        ({"jax/a.py": "", "jaxlib/a.py": "", "jax_cuda12_plugin/a.py": ""}, ("12", None, None)),
        ({"jax/a.py": "", "jaxlib/a.py": ""}, (None, None, True)),
        ({"jax/a.py": "", "jaxlib/a.py": "", "libtpu/a.py": ""}, (None, None, None)),
        ({ONNX_INFO: "cuda_version = '12.2'"}, ("12.2", None, None)),
        ({ONNX_INFO: "package_name = 'onnxruntime'"}, (None, None, True)),
        ({"cupy/.data/_wheel.json": '{"cuda": "12.x"}'}, ("12", None, None)),
    ],
)
def test_what_a_framework_was_built_for(tmp_path, load, files, built_for):
    env = Environment(tmp_path)
    for name, text in files.items():
        write(env.site / name, text)
        write(env.site / name.split("/")[0] / "__init__.py")
    (framework,) = load(env={"VIRTUAL_ENV": env.prefix}).all("frameworks")
    assert pick(framework, "built_for_cuda", "built_for_rocm", "cpu_only") == built_for


def test_modules_built_on_cuda_have_an_owner(tmp_path, library, gather):
    env = Environment(tmp_path)
    cudart = library(env.prefix / "lib/libcudart.so.12")
    opens = "import ctypes; ctypes.CDLL(__path__[0] + '/_C.so')"
    for name, flags in {"kernels": [cudart, f"-Wl,-rpath,{cudart.parent}"], "plain": []}.items():
        compile_library(env.site / name / "_C.so", "", *flags)
        write(env.site / name / "__init__.py", opens)
        env.record(name, "1.0", [env.site / name], ["torch==2.5.1"])
    facts = python(gather, env, "import kernels, plain")
    owners = {m["name"]: m["package"] for m in facts.all("pythons")[0]["modules"] if "package" in m}
    assert owners.keys() == {"kernels"}
    assert facts.packages[owners["kernels"]]["requirements"] == ["torch==2.5.1"]
