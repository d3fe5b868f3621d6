"""Runs each cmocka program."""

from pathlib import Path

import pytest

from support.harness import BUILD, ROOT, run

PROGRAMS = sorted(source.stem for source in Path(__file__).parent.glob("*_test.c"))


@pytest.mark.parametrize("program", PROGRAMS)
def test_cmocka_program(program):
    result = run(BUILD / "tests" / "unit" / program, cwd=ROOT)
    assert result.returncode == 0, result.stdout + result.stderr
