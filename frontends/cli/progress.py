"""Shows how far some long work has got."""

import time
from typing import Self

import click

_WIDTH = 30
# Work that is over sooner than this shows nothing, and a bar is drawn no more often.
_SECONDS = 0.25


class ProgressBar:
    """It is rubbed out when the work ends, however that is."""

    def __init__(self) -> None:
        self._drawn_at = time.monotonic()
        self._length = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._length:
            click.echo(f"\r{' ' * self._length}\r", err=True, nl=False)

    def show(self, doing: str, part: float) -> None:
        if time.monotonic() - self._drawn_at < _SECONDS:
            return
        part = min(part, 1)
        text = f"{doing:10} [{'#' * int(part * _WIDTH):{_WIDTH}}] {part:4.0%}"
        click.echo(f"\r{text}", err=True, nl=False)
        self._drawn_at, self._length = time.monotonic(), len(text)
