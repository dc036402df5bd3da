"""Where the sources and the build products are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
MIDGE = Path(os.environ.get("MIDGE", BUILD / "midge"))
