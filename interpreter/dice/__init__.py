"""Pools of dice, and the sources that roll them."""

from .checks import make_pool, nothing_left
from .pools import AllBut, Die, FaceRange, Pool, Rolled
from .sources import DiceSource, NeedsDice, RandomDice, TypedDice

__all__ = [
    "AllBut",
    "DiceSource",
    "Die",
    "FaceRange",
    "NeedsDice",
    "Pool",
    "RandomDice",
    "Rolled",
    "TypedDice",
    "make_pool",
    "nothing_left",
]
