"""`python -m lab NAME...` builds catalog entries and prints their folders; with no name, lists."""

import sys

from .catalog import CATALOG, environment

for name in sys.argv[1:]:
    print(environment(name), flush=True)
if not sys.argv[1:]:
    for name, recipe in CATALOG.items():
        print(f"{name:20} {recipe}")
