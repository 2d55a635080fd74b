"""`python tests/benchmarks [NAME ...]` times Retinue beside its peers. docs/figures.md gives the method."""

import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).resolve().parent
NAMES = ["dice", "mechanics", "rolling", "scenarios", "fights", "playing", "printing", "pages", "growth"]
sys.path += [str(HERE.parent), str(HERE.parent / "frontends")]

for name in sys.argv[1:] or NAMES:
    if name not in NAMES:
        sys.exit(f"Choose from: {', '.join(NAMES)}")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["RETINUE_CACHE"] = str(Path(folder, "cache"))
        os.chdir(folder)
        print(f"\n{name.upper()}", flush=True)
        import_module(name).main()
        os.chdir(HERE)
