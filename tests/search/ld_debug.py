"""Reads what the real loader says of its own search under LD_DEBUG=libs,files."""

import re
from dataclasses import dataclass, field

RULES = {
    "RPATH": "rpath",
    "RUNPATH": "runpath",
    "LD_LIBRARY_PATH": "ld_library_path",
    "system search path": "default_path",
}


@dataclass
class Request:
    name: str
    requester: str
    trail: list = field(default_factory=list)  # of (path, rule, the tag's owner)
    mapped: bool = False


def parse(log):
    requests, source = [], None
    for line in log.splitlines():
        line = line.partition(":\t")[2]
        if found := re.fullmatch(
            r"file=(.*) \[0\];  (?:needed|dynamically loaded) by (.*) \[0\]", line
        ):
            requests.append(Request(*found.groups()))
        elif found := re.fullmatch(r" search path=.*\t\t\((.*?)(?: from file (.*))?\)", line):
            source = RULES[found[1]], found[2]
        elif line.startswith(" search cache="):
            source = "ld_so_cache", None
        elif line.startswith("  trying file="):
            requests[-1].trail.append((line.partition("=")[2], *source))
        elif line.endswith("generating link map"):
            requests[-1].mapped = True
    return requests
