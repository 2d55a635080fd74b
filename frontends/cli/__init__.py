"""The `retinue` command. It is thin: whatever it does, `retinue.interpreter` and `retinue.docgen` do."""

import gc
import io
import sys

from .base import cli

__all__ = ["cli", "main"]


def main() -> None:
    # Nearly all that a command makes is kept to its end, so looking for garbage often is time lost.
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would otherwise write pipes and files in a code page that lacks most letters.
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Click would expand * and ~ on Windows, where no shell does, and so spoil "2*d6".
    cli(prog_name="retinue", windows_expand_args=False)
