import pytest

from driver.rig import Fakes, Rig


@pytest.fixture(scope="session")
def fakes(tmp_path_factory):
    return Fakes(tmp_path_factory.mktemp("fakes").resolve())


@pytest.fixture
def rig(fakes, tmp_path):
    return Rig(fakes, tmp_path.resolve())
