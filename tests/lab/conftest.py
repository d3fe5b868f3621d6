import contextlib

import pytest

from lab.home import temporary_home


@pytest.fixture
def set_up():
    """Sets a case up in a home folder that lasts as long as the test."""
    with contextlib.ExitStack() as homes:
        yield lambda case: homes.enter_context(temporary_home(case))
