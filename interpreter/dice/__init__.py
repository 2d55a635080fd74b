"""Pools of dice, and the sources that roll them."""

from .pools import Die, FaceRange, Pool, Rolled, make_pool
from .sources import AverageDice, DiceSource, NeedsDice, OpenSum, RandomDice, TypedDice

__all__ = [
    "AverageDice",
    "DiceSource",
    "Die",
    "FaceRange",
    "NeedsDice",
    "OpenSum",
    "Pool",
    "RandomDice",
    "Rolled",
    "TypedDice",
    "make_pool",
]
