"""Runs a command, and writes what it alone cost to a file. Usage: measure.py RESULT COMMAND...

Under cudatrace, that is the cost of the recorded program without the analysis that follows.
"""

import json
import os
import sys
import time

started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
cost = {
    "wall": time.perf_counter() - started,
    "cpu": usage.ru_utime + usage.ru_stime,
    "memory": usage.ru_maxrss / 1024,
}
with open(sys.argv[1], "w") as result:
    json.dump(cost, result)
sys.exit(os.waitstatus_to_exitcode(status))
