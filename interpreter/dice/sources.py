"""Where faces come from. A source is asked for a whole pool at a time."""

from collections import deque
from collections.abc import Iterable
from math import floor
from random import Random
from typing import Protocol

from ...grammar import Diagnostic, RetinueError, Span, error
from .pools import Pool, Rolled

_FEW = 10


class DiceSource(Protocol):
    def roll(self, pool: Pool, span: Span) -> Rolled: ...


class RandomDice:
    def __init__(self, seed: int | None = None) -> None:
        self.generator = Random(seed)
        self.random = self.generator.random

    def roll(self, pool: Pool, span: Span) -> Rolled:
        return pool.roll(self._draw)

    def _draw(self, pool: Pool, count: int) -> list[int]:
        faces, sides, random = pool.faces, len(pool.faces), self.random
        if count > _FEW and isinstance(faces, range) and faces.step == 1:
            # The same faces as below: indexing a range is slow, and so is multiplying a float by an integer.
            lowest, width = faces.start, float(sides)
            return [lowest + floor(random() * width) for _ in range(count)]
        return [faces[floor(random() * sides)] for _ in range(count)]


class NeedsDice(RetinueError):
    """The faces typed in ran out while `pool` was being rolled."""

    def __init__(self, pool: Pool, used: int, missing: int) -> None:
        if used and missing == 1:
            short = f"after the {used} given, this needs another {pool.die}"
        elif used:
            short = f"after the {used} given, this needs {missing} more {pool.die}"
        else:
            short = f"this rolls a {pool.die}" if missing == 1 else f"this rolls {missing}{pool.die}"
        super().__init__(Diagnostic(f"Too few dice: {short}."))
        self.pool = pool
        self.missing = missing
        self.is_partly_given = used > 0


def _as_read(face: int, pool: Pool) -> int:
    """A d10 shows 10 as 0, and percentile dice show 100 as 00."""
    is_zero = type(face) is int and face == 0
    return pool.top if is_zero and pool.die in ("d10", "d100") else face


class TypedDice:
    """Faces from the table, in the order rolled."""

    def __init__(self, faces: Iterable[int]) -> None:
        self._faces = deque(faces)
        self._used = 0

    def roll(self, pool: Pool, span: Span) -> Rolled:
        return pool.roll(self._draw)

    def _draw(self, pool: Pool, count: int) -> list[int]:
        if count > len(self._faces):
            raise NeedsDice(pool, self._used + len(self._faces), count - len(self._faces))
        faces = [_as_read(self._faces.popleft(), pool) for _ in range(count)]
        for face in faces:
            self._used += 1
            if type(face) is not int or face not in pool.faces:
                raise error(f"Die number {self._used} is a {pool.die}, which cannot show {face}.")
        return faces

    def finish(self) -> None:
        if self._faces:
            unused = ", ".join(map(str, self._faces))
            raise error(f"Too many dice: this rolls {self._used}, which leaves {unused} unused.")
