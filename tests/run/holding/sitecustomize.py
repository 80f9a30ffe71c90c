"""On a node's PYTHONPATH, this holds a worker just before it finishes a part, where a test can kill it.

While a file `hold-N` exists, parts from number N on wait, and their workers leave a file `held-PID`.
"""

import os
import re
import sys
import time
from pathlib import Path


def hold(event, arguments):
    if event == "os.rename" and (part := re.match(r"part-(\d+)", Path(arguments[1]).name)):
        while any(int(gate.name.removeprefix("hold-")) <= int(part[1]) for gate in Path().glob("hold-*")):
            Path(f"held-{os.getpid()}").touch()
            time.sleep(0.05)


sys.addaudithook(hold)
