"""The scanning tests' beep model, and their recordings of beeps."""

import runpy
from pathlib import Path

_SCANNING = runpy.run_path(str(Path(__file__).parents[1] / "scanning" / "conftest.py"))
model, sea, record, scan, reads = (
    _SCANNING[name] for name in ("model", "sea", "record", "scan", "reads")
)
