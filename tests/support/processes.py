"""What /proc says of a process that a test started."""

from pathlib import Path


def state_of(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def family_of(pid):
    """The process and its descendants, a generation at a time."""
    family = [pid]
    for member in family:
        family += map(int, Path(f"/proc/{member}/task/{member}/children").read_text().split())
    return family
