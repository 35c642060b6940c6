#!/usr/bin/env python3
"""Stands in for the Python that trains: it hands back the base model as it is."""

import json
import shutil
import sys
from pathlib import Path

if sys.argv[1] != "-c":  # that is the check for its packages
    order = json.loads(Path(sys.argv[-1]).read_text())
    shutil.copytree(order["base"], Path(order["folder"], "model"))
    print(json.dumps({"event": "done", "step": 1}))
