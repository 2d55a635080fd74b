"""Where faces come from. A source is asked for a whole pool at a time."""

from collections import deque
from collections.abc import Callable, Iterable
from random import Random
from typing import Any, Protocol

from ...grammar import Diagnostic, RetinueError, Span, error
from .pools import Pool, Rolled


class DiceSource(Protocol):
    def roll(self, pool: Pool, span: Span) -> Rolled: ...


class OpenSum:
    """What a source that weighs odds gives as a total: dice that are not decided until their value matters.

    It can be added, subtracted, negated and `combined`. Anything else needs `pick`, which tries each value in turn.
    """

    __slots__ = ()

    def pick(self) -> int:
        raise NotImplementedError

    def combined(self, operation: Callable[[Any, Any], Any], other: Any) -> Any:
        """The product, the larger or the smaller of this and a number or another OpenSum."""
        raise NotImplementedError

    def pick_for_roll(self, step: Any, total: Any, target: Any, natural: int | None) -> tuple[int, int]:
        """A total and a target, standing for all those that the roll's rules cannot tell apart."""
        raise NotImplementedError


class RandomDice:
    def __init__(self, seed: int | None = None) -> None:
        self._random = Random(seed).random

    def roll(self, pool: Pool, span: Span) -> Rolled:
        return pool.roll(self._draw)

    def _draw(self, pool: Pool, count: int) -> list[int]:
        faces, sides, random = pool.faces, len(pool.faces), self._random
        return [faces[int(random() * sides)] for _ in range(count)]


class NeedsDice(RetinueError):
    """The faces typed in ran out while `pool` was being rolled."""

    def __init__(self, pool: Pool, used: int, missing: int) -> None:
        dice = f"another {pool.die}" if missing == 1 else f"{missing} more {pool.die}"
        short = (
            f"after the {used} given, this needs {dice}"
            if used
            else f"this rolls {missing if missing > 1 else 'a '}{pool.die}"
        )
        super().__init__(Diagnostic(f"Too few dice: {short}."))
        self.pool = pool
        self.missing = missing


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
        faces = [self._faces.popleft() for _ in range(count)]
        for face in faces:
            self._used += 1
            if type(face) is not int or face not in pool.faces:
                raise error(f"Die number {self._used} is a {pool.die}, which cannot show {face}.")
        return faces

    def finish(self) -> None:
        if self._faces:
            unused = ", ".join(map(str, self._faces))
            raise error(f"Too many dice: this rolls {self._used}, which leaves {unused} unused.")


class AverageDice:
    """Every die shows its middle face. It tells which of two bonuses in dice is the larger, without rolling either."""

    def roll(self, pool: Pool, span: Span) -> Rolled:
        middle = pool.faces[(len(pool.faces) - 1) // 2]
        return Rolled(pool, pool.score([middle] * pool.size), [])
