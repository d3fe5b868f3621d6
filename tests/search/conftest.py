import pytest

from support.stamp import Stamps


@pytest.fixture(scope="session")
def stamps(tmp_path_factory):
    return Stamps(tmp_path_factory.mktemp("templates"))
