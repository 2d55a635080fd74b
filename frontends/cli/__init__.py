"""The `retinue` command. It is thin: whatever it does, `retinue.interpreter` and `retinue.docgen` do."""

import io
import sys

from . import books, history, playing, printing, weighing
from .base import cli

__all__ = ["books", "cli", "history", "main", "playing", "printing", "weighing"]


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would otherwise write pipes and files in a code page that lacks most letters.
            stream.reconfigure(encoding="utf-8", errors="replace")
    cli(prog_name="retinue")
