"""Turns a style sheet into a C string."""

import json
import sys
from pathlib import Path

lines = Path(sys.argv[1]).read_text().splitlines(keepends=True)
Path(sys.argv[2]).write_text("\n".join(json.dumps(line) for line in lines) + "\n")
