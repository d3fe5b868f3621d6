"""Installs a Jupyter kernel that runs this environment's Python under cudatrace."""

from __future__ import annotations

import argparse
import re
import sys
import tempfile
from pathlib import Path

from ._program import PROGRAM


def parse_arguments() -> argparse.Namespace:
    environment = Path(sys.prefix)
    # Every project has a .venv, and one kernel must not replace another's.
    label = environment.parent.name if environment.name in (".venv", "venv") else environment.name
    parser = argparse.ArgumentParser(prog="python -m cudatrace.kernel", description=__doc__)
    parser.add_argument("--name", default="cudatrace-" + re.sub(r"[^\w.-]", "-", label, flags=re.A))
    parser.add_argument("--display-name", default=f"Python ({label}, traced)")
    parser.add_argument("--prefix", help="install for the Jupyter there, not for this user")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    try:
        from ipykernel.kernelspec import make_ipkernel_cmd, write_kernel_spec
        from jupyter_client.kernelspec import KernelSpecManager
    except ImportError as error:
        sys.exit(f"cudatrace: a kernel needs the package ipykernel in {sys.prefix} ({error})")
    kernel = make_ipkernel_cmd(extra_arguments=["--ext=cudatrace"])
    settings = {"argv": [PROGRAM, "-q", "--", *kernel], "display_name": arguments.display_name}
    with tempfile.TemporaryDirectory() as folder:
        source = write_kernel_spec(Path(folder, "kernel"), overrides=settings)
        try:
            place = KernelSpecManager().install_kernel_spec(
                source, arguments.name, user=not arguments.prefix, prefix=arguments.prefix
            )
        except (OSError, ValueError) as error:
            sys.exit(f"cudatrace: cannot install the kernel: {error}")
    print(f'Installed "{arguments.display_name}" in {place}')
    print("Choose it in Jupyter, and run %cudatrace in a cell.")


if __name__ == "__main__":
    main()
