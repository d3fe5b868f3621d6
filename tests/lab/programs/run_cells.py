"""Runs cells in the named Jupyter kernel, and prints what each one showed as JSON.

The cell "interrupt" sleeps until Jupyter interrupts it.
"""

import json
import sys

from jupyter_client import KernelManager

PATIENCE_SECONDS = 600
SLEEP = "import time; print('asleep', flush=True); time.sleep(600)"


def run_cell(cell):
    shown = {}

    def take(message):
        content = message["content"]
        if message["msg_type"] == "error":
            shown["error"] = f"{content['ename']}: {content['evalue']}"
        elif message["msg_type"] == "stream":
            shown[content["name"]] = shown.get(content["name"], "") + content["text"]
            if cell == "interrupt" and "asleep" in content["text"]:
                manager.interrupt_kernel()
        shown.update(content.get("data", {}))

    code = SLEEP if cell == "interrupt" else cell
    client.execute_interactive(
        code, output_hook=take, stop_on_error=False, timeout=PATIENCE_SECONDS
    )
    return shown


name, *cells = sys.argv[1:]
manager = KernelManager(kernel_name=name, transport="ipc")
manager.start_kernel(stdout=sys.stderr)
client = manager.client()
try:
    client.start_channels()
    client.wait_for_ready(PATIENCE_SECONDS)
    print(json.dumps([run_cell(cell) for cell in cells]))
finally:
    client.stop_channels()
    manager.shutdown_kernel()
