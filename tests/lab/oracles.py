"""Independent answers to hold a report against: the kernel's, ld.so's and the installers'."""

import importlib.metadata
import json
import os
import re

from support.harness import run

# One search: who asked, and the lines up to the blank one that ends it.
SEARCH = re.compile(r"(?:needed|loaded) by (.+) \[\d+\]\n.*find library=.*\n((?:.*=.*\n)+)")
STAGES = {
    "PATH from file": None,
    "(LD_LIBRARY_PATH)": "ld_library_path",
    "search cache=": "ld_so_cache",
    "(system search path)": "default_path",
}
STAGE = re.compile("|".join(map(re.escape, STAGES)))


def mapped_libraries(maps):
    """The shared objects whose code is in `maps`, the text of /proc/PID/maps."""
    return set(re.findall(r"^\S+ r-xp \S+ \S+ \d+ +(/.*\.so[.\d]*)$", maps, re.MULTILINE))


def own_path_stage(requester):
    """ld.so labels a folder by the first list that held it, so the requester's tags decide."""
    return "runpath" if "(RUNPATH)" in run("readelf", "--dynamic", requester).stdout else "rpath"


def search_stages(log):
    """For each library that a search ended on in an LD_DEBUG=libs,files log, the stage."""
    stages = {}
    for requester, search in SEARCH.findall(log):
        before, _, tried = search.rpartition("trying file=")
        path = tried.partition("\n")[0]
        if os.path.exists(path):
            stage = STAGES[STAGE.findall(before)[-1]]
            stages.setdefault(os.path.realpath(path), stage or own_path_stage(requester))
    return stages


def installed_packages(home):
    """The Python packages of every environment in a home folder."""
    sites = [
        str(site)
        for environments in ("*", "envs/*", "*/.venv")
        for site in home.glob(f"{environments}/lib/python3.??/site-packages")
    ]
    wheels = importlib.metadata.distributions(path=sites)
    return {re.sub(r"[-_.]+", "-", wheel.name.lower()) for wheel in wheels}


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
