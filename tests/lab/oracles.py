"""Independent answers to hold a report against: the kernel's, ld.so's and the installers'."""

import importlib.metadata
import json
import os
import re

SEARCH_STAGES = {
    "(RPATH from": "rpath",
    "(RUNPATH from": "runpath",
    "(LD_LIBRARY_PATH)": "ld_library_path",
    "search cache=": "ld_so_cache",
    "(system search path)": "default_path",
}


def mapped_libraries(maps):
    """The shared objects whose code is in `maps`, the text of /proc/PID/maps."""
    return set(re.findall(r"^\S+ r-xp \S+ \S+ \d+ +(/.*\.so[.\d]*)$", maps, re.MULTILINE))


def search_stages(log):
    """For each file that a search ended on in an LD_DEBUG=libs log, the stage that found it."""
    stages = {}
    for search in log.split("find library=")[1:]:
        last = stage = None
        for line in search.splitlines():
            stage = next((name for mark, name in SEARCH_STAGES.items() if mark in line), stage)
            if "trying file=" in line:
                last = line.partition("trying file=")[2], stage
        if last and os.path.exists(last[0]):
            stages.setdefault(os.path.realpath(last[0]), last[1])
    return stages


def library_owners(prefix):
    """For each library installed in an environment, its origin and package."""
    owners = {}
    sites = [str(site) for site in prefix.glob("lib/python3.??/site-packages")]
    for wheel in importlib.metadata.distributions(path=sites):
        for file in wheel.files or []:
            if ".so" in file.name:
                owners[os.path.realpath(file.locate())] = "pip", wheel.name
    for record in prefix.glob("conda-meta/*.json"):
        package = json.loads(record.read_text())
        for name in package["files"]:
            if ".so" in name and not (prefix / name).is_symlink():
                owners[os.path.realpath(prefix / name)] = "conda", package["name"]
    return owners
