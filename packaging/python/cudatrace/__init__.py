"""Says which CUDA libraries this process loaded, whose they are, and why it failed.

    import cudatrace
    cudatrace.report()

All of the analysis is done by the cudatrace program, which this package holds.
"""

import sys

from ._magic import load_ipython_extension
from ._program import Error
from ._report import Report, report

__all__ = ["Error", "Report", "load_ipython_extension", "report"]

if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    load_ipython_extension(_shell)
