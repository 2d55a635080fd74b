"""Rolls dice outside any game."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from ..grammar import Source, Span
from .core.formulas import Formulas
from .core.primitives import Function
from .core.values import Values
from .dice import RandomDice, Rolled, TypedDice
from .model import Rules
from .play.faces import faces_in_words
from .runtime import World
from .runtime.compiler import code_of
from .runtime.constants import Constants

_NO_VALUES = Values()
_RANDOM = RandomDice()


class Roll(NamedTuple):
    text: str
    total: int
    pools: list[Rolled]

    @property
    def faces(self) -> list[int]:
        """Every face, in the order rolled."""
        return [face for pool in self.pools for face in pool.faces]

    def __str__(self) -> str:
        if not self.pools:
            return f"{self.text}: {self.total}"
        return f"{self.text}: {self.total} (rolled {faces_in_words(self.pools)})"


class _NoGame(World):
    """Typed dice name nothing of a game, and setting up an empty one is slow beside a roll."""

    rules = Rules(())

    def __init__(self) -> None:
        self.rolled = []
        self.memo = {}


@lru_cache(maxsize=256)
def read_dice(text: str) -> Function:
    """Dice as someone has typed them, as a function with no parameters."""
    from .analysis import check_dice

    checked = check_dice(Span(Source("dice", text), 0, len(text)), Constants(_NO_VALUES))
    function, _ = Formulas(_NO_VALUES).function(checked)
    return function


def roll(text: str, *, dice: Iterable[int] | None = None, seed: int | None = None) -> Roll:
    """Roll once. `dice` gives the faces from the table, and `seed` makes the roll repeat."""
    world = _NoGame()
    typed = None if dice is None else TypedDice(dice)
    world.dice = typed or (_RANDOM if seed is None else RandomDice(seed))
    total = code_of(read_dice(text))(world)
    if typed:
        typed.finish()
    return Roll(text, total, world.rolled)
