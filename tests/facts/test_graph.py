"""What a trace says of the installed packages, whether or not anything of theirs was loaded."""

import shutil

from support.environments import Environment, record_conda, record_wheel, write


def packages_of(gather, env, **options):
    facts = gather(env.python, "-c", "pass", **options)
    return {p["name"]: p for p in facts.all("packages") if "installed_unix" in p}


def test_every_package_is_there_with_what_it_declares(gather, tmp_path):
    env = Environment(tmp_path)
    files = ["fast/__init__.py", "fast/_c.abi3.so", "fast.libs/libz-1a.so.1", "one.py", "x.pth"]
    requires = [
        "numpy>=2",
        "old; python_version < '3'",
        "cupy; extra == 'gpu'",
        "pytest; extra == 'test'",
        "own @ https://me:secret@example.org/own.whl",
    ]
    info = env.record("Fast", "1.0", [write(env.site / name) for name in files], requires)
    write(info / "WHEEL", "Wheel-Version: 1.0\r\nTag: cp38-abi3-manylinux_2_28_x86_64\r\n")
    fast = packages_of(gather, env)["Fast"]
    assert fast["modules"] == ["fast", "fast.libs", "one"]
    assert fast["tags"] == ["cp38-abi3-manylinux_2_28_x86_64"]
    assert fast["requirements"] == [*requires[:2], "own @ https://example.org/own.whl"]
    assert fast["optional_requirements"] == ["cupy; extra == 'gpu'"]


def test_a_conda_package_and_its_distribution_are_one(gather, tmp_path):
    env = Environment(tmp_path, "conda")
    env.record("torch", "2.5.1", [write(env.site / "torch/__init__.py")], conda_name="pytorch")
    record_conda(env.prefix, "zlib", "1.3", "0", [])
    packages = packages_of(gather, env)
    assert set(packages) == {"pip", "pytorch", "zlib"}
    assert packages["pytorch"]["aliases"] == [{"name": "torch", "version": "2.5.1"}]
    assert packages["pytorch"]["modules"] == ["torch"]
    assert "removed" not in packages["pytorch"]


def test_a_conda_package_that_pip_replaced_is_marked(gather, tmp_path):
    env = Environment(tmp_path, "conda")
    start = write(env.site / "torch/__init__.py", "old")
    env.record("torch", "2.5.1", [start], conda_name="pytorch")
    shutil.rmtree(env.site / "torch-2.5.1.dist-info")
    record_wheel(env.site, "torch", "2.8.0", [write(start, "the new one")])
    packages = packages_of(gather, env)
    assert packages["pytorch"]["removed"]
    assert packages["torch"]["version"] == "2.8.0"


def test_two_packages_in_one_folder_overlap_only_where_their_files_differ(gather, tmp_path):
    env = Environment(tmp_path)
    same, binary = write(env.site / "cv/__init__.py"), env.site / "cv/cv.abi3.so"
    env.record("a-full", "1.0", [same, write(binary, "with windows")])
    env.record("b-headless", "1.0", [same, write(binary, "without")])
    for name in ("blas", "fft"):
        files = [write(env.site / "space/__init__.py"), write(env.site / f"space/{name}/lib.py")]
        env.record(f"space-{name}", "1.0", files)
    packages = packages_of(gather, env)
    [overlap] = packages["b-headless"]["overlaps"]
    assert (overlap["file_count"], overlap["example"]) == (1, str(binary))
    assert overlap["package"] == packages["a-full"]["record"]
    assert overlap["on_disk"] == packages["b-headless"]["record"]
    assert packages["space-fft"]["modules"] == ["space", "space/fft"]
    assert "overlaps" not in packages["space-fft"]


def test_folders_are_in_the_order_of_sys_path(gather, tmp_path):
    env = Environment(tmp_path / "env")
    first = tmp_path / "first"
    record_wheel(first, "stray", "1.0", [write(first / "stray.py")])
    facts = gather(env.python, "-c", "pass", env={"PYTHONPATH": first}, cwd=tmp_path)
    [environment] = facts.all("environments")
    assert environment["package_folders"][-2:] == [str(first), str(env.site)]
    assert "stray" in [package["name"] for package in facts.all("packages")]
