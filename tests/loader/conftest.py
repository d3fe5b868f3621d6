import pytest

from .systems import prepare
from .tracing import Tracer

SLOW_SYSTEMS = [
    "glibc-2.17",
    "glibc-2.28",
    "glibc-2.31",
    "glibc-2.34",
    "glibc-2.35",
    "glibc-2.39",
    "glibc-2.41",
    "aarch64",
]
MAY_AUDIT = ["host", "glibc-2.35", "glibc-2.39", "glibc-2.41", "aarch64"]
SET_UPS = [
    pytest.param(
        (name, mode), id=f"{name}-{mode}", marks=[pytest.mark.slow] * (name in SLOW_SYSTEMS)
    )
    for name in ["host", "musl", *SLOW_SYSTEMS]
    for mode in (["both", "preload", "auditor"] if name in MAY_AUDIT else ["preload"])
]

# env(1) for one setting. It is static, so that it leaves no records of its own.
WITH_SETTING = """
#include <stdlib.h>
#include <unistd.h>
int main(int count, char **words)
{
    return count < 3 || putenv(words[1]) || execv(words[2], words + 2);
}
"""


@pytest.fixture(scope="session")
def cases(tmp_path_factory):
    """The one folder that tests on another glibc can see."""
    return tmp_path_factory.mktemp("cases", numbered=False)


@pytest.fixture(scope="session")
def prepared(tmp_path_factory, cases):
    """Gives a system, and the probe built for it."""
    systems = {}

    def get(name):
        if name not in systems:
            system = prepare(name, tmp_path_factory.mktemp(name))
            prepare("host", None).program(cases / name / "with-setting", WITH_SETTING, "-static")
            systems[name] = system, system.probe(cases / name / "probe")
        return systems[name]

    return get


@pytest.fixture
def make_tracer(prepared, cases, tmp_path):
    def make(name, mode):
        system, probe = prepared(name)
        if mode != "preload" and not system.audits:
            pytest.skip("the launcher uses no auditor on this glibc")
        folder = cases / f"{tmp_path.name}-{name}-{mode}"
        folder.mkdir()
        return Tracer(system, mode, folder, probe)

    return make


@pytest.fixture(params=SET_UPS)
def tracer(request, make_tracer):
    """Every loader, with each way that the tracer can be in a process."""
    return make_tracer(*request.param)


@pytest.fixture(params=["both", "preload", "auditor"])
def host_tracer(request, make_tracer):
    return make_tracer("host", request.param)
