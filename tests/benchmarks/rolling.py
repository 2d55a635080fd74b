"""Rolling beside the d20 library, which needs an old Lark and so an environment of its own."""

import subprocess
import sys
import venv
from pathlib import Path

from timing import cold, faster, in_turns

ROLLS = 20_000


def main():
    venv.create("d20", with_pip=True)
    python = str(Path("d20", "Scripts" if sys.platform == "win32" else "bin", "python"))
    subprocess.run([python, "-m", "pip", "install", "--quiet", "d20"], check=True, capture_output=True)
    for text in ("1d20+5", "8d6", "4d6kh3"):
        work, mean = f"totals = [roll({text!r}).total for _ in range({ROLLS})]", "sum(totals) / len(totals)"
        (ours, our_mean), (theirs, their_mean) = in_turns(
            cold("from retinue.interpreter import dice_odds, roll", work, mean),
            cold("from d20 import roll", work, mean, python),
            runs=9,
        )
        assert abs(our_mean - their_mean) < 0.4
        faster(f"{ROLLS:,} rolls of {text}", ours, "d20", theirs, 3)
