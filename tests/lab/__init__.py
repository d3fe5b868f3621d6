"""Real environments from PyPI and conda-forge, built on first use and cached outside the checkout.

    from lab import environment, library

    environment("pip-cu124") / "bin/python"
    library("cudart-11.8", "libcudart.so.11.0")

What these return is shared between tests: read it, never change it.
"""

from .catalog import environment, library

__all__ = ["environment", "library"]
