import pytest

from support.harness import read_trace, record
from support.stamp import Stamps


@pytest.fixture(scope="session")
def stamps(tmp_path_factory):
    return Stamps(tmp_path_factory.mktemp("templates"))


class Traced:
    def __init__(self, result, records):
        self.result = result
        self.loads = records.get("loads", [])
        self.files = {file["path"]: file for file in records.get("files", [])}

    def load(self, name):
        """The last request for a name or for a path that ends in it."""
        return [load for load in self.loads if load["name"].split("/")[-1] == name][-1]

    def winner(self, name):
        """The file that loaded, the rule that found it, and the owner of that rule's tag."""
        load = self.load(name)
        assert not load.get("failed"), load
        return load["path"], load.get("found_by"), load.get("tag_owner")

    @property
    def diagnosis(self):
        (diagnosis,) = [load["diagnosis"] for load in self.loads if "diagnosis" in load]
        return diagnosis


@pytest.fixture(params=[[], ["--no-audit"]], ids=["observed", "inferred"])
def traced(request, tmp_path):
    """Traces a command with only the given loader variables, with and without the auditor."""

    def traced(*command, **variables):
        variables = {"LD_LIBRARY_PATH": None, "HOME": tmp_path / "home", **variables}
        trace = tmp_path / "run.trace"
        result = record(trace, *command, flags=request.param, env=variables, cwd=tmp_path)
        return Traced(result, read_trace(trace))

    return traced
