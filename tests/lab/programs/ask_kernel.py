"""Runs a cell in a real Jupyter kernel, then a command with the kernel's pid as its last word."""

import subprocess
import sys

from jupyter_client import KernelManager

PATIENCE_SECONDS = 600

cell, *command = sys.argv[1:]
manager = KernelManager(transport="ipc")
manager.start_kernel(stdout=subprocess.DEVNULL)
client = manager.client()
try:
    client.start_channels()
    client.wait_for_ready(PATIENCE_SECONDS)
    reply = client.execute(cell, reply=True, timeout=PATIENCE_SECONDS)["content"]
    if reply["status"] != "ok":
        sys.exit(reply["evalue"])
    subprocess.run([*command, str(manager.provisioner.pid)], check=True)
    # The kernel must still answer.
    client.execute("1", reply=True, timeout=PATIENCE_SECONDS)
finally:
    client.stop_channels()
    manager.shutdown_kernel(now=True)
