"""The wheel's Python package, laid out around the built program without building a wheel."""

import shutil

from .harness import CUDATRACE, ROOT


def install_python_layer(folder):
    """Gives `folder`, which then belongs on sys.path."""
    package = shutil.copytree(ROOT / "packaging/python/cudatrace", folder / "cudatrace")
    (package / "bin").symlink_to(CUDATRACE.parent)
    return folder
