"""A program that tries several names or versions of one thing gets one finding."""

import pytest

from support.cuda_libraries import library
from support.environments import write

TRY_EACH = """
import ctypes, os
errors = []
for name in {names!r}:
    try:
        ctypes.CDLL(os.path.join(os.path.dirname(__file__), name) if {beside} else name)
        break
    except OSError as error:
        errors.append(str(error))
else:
    raise RuntimeError("no backend: " + errors[-1])
"""
AVUTIL = {"libcore92.so": "libavutil.so.144", "libcore91.so": "libavutil.so.143"}


def install_player(env, tmp_path):
    """A package with one library for each of FFmpeg 92 and 91, tried in that order."""
    for name, soname in AVUTIL.items():
        link = library(tmp_path / "build" / soname)
        library(env.site / "player" / name, links=[link])
        link.unlink()
    write(env.site / "player" / "__init__.py", TRY_EACH.format(names=[*AVUTIL], beside=True))
    env.record("player", "1.0", [env.site / "player"])


def test_when_all_are_absent_their_provider_is_named(env, tmp_path, diagnose):
    install_player(env, tmp_path)
    found = diagnose(env.python, "import player")
    assert found.faults == [("library-missing", "error")]
    assert found.title == "player 1.0 needs FFmpeg 91 to 92, which was not found."
    assert found.findings[0]["fix_commands"] == [] and "ffmpeg=92" in found.fix


def test_conda_can_install_the_provider(conda_env, tmp_path, diagnose):
    install_player(conda_env, tmp_path)
    [words] = diagnose(conda_env.python, "import player").fix_words
    assert words[1:] == [
        "install",
        "-y",
        "-p",
        str(conda_env.prefix),
        "-c",
        "conda-forge",
        "ffmpeg=92",
    ]


@pytest.mark.parametrize("soname", AVUTIL.values())
def test_the_attempt_that_got_furthest_is_the_cause(env, tmp_path, diagnose, soname):
    install_player(env, tmp_path)
    folder = write(tmp_path / "media" / soname).parent
    found = diagnose(env.python, "import player", {"LD_LIBRARY_PATH": folder})
    assert found.faults == [("library-damaged", "error")] and soname in found.title
    assert not any(load["harmless"] for load in found.json["failed_loads"])


def test_an_attempt_that_works_excuses_those_before_it(env, tmp_path, diagnose):
    install_player(env, tmp_path)
    write(tmp_path / "media" / "libavutil.so.144")
    folder = library(tmp_path / "media" / "libavutil.so.143").parent
    assert diagnose(env.python, "import player", {"LD_LIBRARY_PATH": folder}).faults == []


def test_the_names_of_one_provider_are_one_thing(env, diagnose):
    names = ["/nowhere/lib", "libmpich.so.91", "libmpi_abi.so.92"]
    write(env.site / "ranks.py", TRY_EACH.format(names=names, beside=False))
    env.record("ranks", "4.1", [env.site / "ranks.py"])
    found = diagnose(env.python, "import ranks")
    assert found.faults == [("library-missing", "error")]
    assert found.title == "ranks 4.1 needs MPI, which was not found."


@pytest.mark.parametrize(("message", "faults"), [("FFmpeg", 1), ("the decoder's settings", 0)])
def test_an_error_that_names_only_the_provider(env, tmp_path, diagnose, message, faults):
    install_player(env, tmp_path)
    program = "try:\n    import player\nexcept RuntimeError:\n    import ssl\n"
    found = diagnose(env.python, f'{program}raise ImportError("Failed to initialize {message}")')
    assert found.faults == [("library-missing", "error")] * faults
