"""Dice that were rolled, in words."""

from ...grammar import limits
from ..dice import AllBut, Die, Pool, Rolled
from ..english.words import spell_range


def faces_in_words(rolls: list[Rolled]) -> str:
    """Such as "4, 10+6, (1), 7"; brackets mark the dice that were not kept."""
    return "; ".join(map(_faces, rolls))


def _faces(rolled: Rolled) -> str:
    text = ", ".join(_die(die, kept) for die, kept in rolled.dice()) or "no dice"
    if avoided := rolled.avoided():
        text += f" after rolling again on {', '.join(map(str, avoided))}"
    return text


def _die(die: Die, kept: bool) -> str:
    thrown_away, standing = die.faces[: die.rerolls], die.faces[die.rerolls :]
    text = " rerolled to ".join([*map(str, thrown_away), "+".join(map(str, standing))])
    if sum(standing) != die.value:
        text += f" as {die.value}"
    return text if kept else f"({text})"


def pool_in_words(pool: Pool) -> str:
    text = pool.die if pool.size == 1 else f"{pool.size}{pool.die}"
    if pool.keep is not None:
        how_many = pool.keep if pool.explode == "exploding" else min(pool.keep, pool.size)
        if pool.dropping:
            text += f" dropping the {'highest' if pool.lowest else 'lowest'} {how_many},"
        else:
            text += f" keeping the {'lowest' if pool.lowest else 'highest'} {how_many},"
    if isinstance(pool.counting, AllBut):
        text += f" counting all but {pool.counting.face},"
    elif pool.counting:
        ends = (pool.counting.start, pool.counting.stop - 1)
        low, high = (end if abs(end) < limits.LARGEST else None for end in ends)
        text += f" counting {spell_range(low, high)},"
    return text
