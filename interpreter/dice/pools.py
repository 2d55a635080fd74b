"""What a pool of dice is, and what its faces come to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, product
from typing import NamedTuple

from ...grammar import error, limits


@dataclass(frozen=True)
class AllBut:
    face: int

    def __contains__(self, face: object) -> bool:
        return face != self.face


FaceRange = range | AllBut
Draw = Callable[["Pool", int], list[int]]
_MOST_DRAWS = 100 * limits.DICE
_MOST_THROWS = 5 * limits.DICE


class Pool(NamedTuple):
    """Each die is rerolled, explodes and is treated, in that order; then the pool is kept and summed or counted.

    `keep` is how many of the highest are kept, or if `lowest`, of the lowest. If `dropping`, it is instead how many
    are left out from the other end. A die of several `digits` is so many dice read as one number. While the total is
    in one of the ranges that it is `avoiding`, the whole pool is rolled again. Only a die's first face is rerolled.
    """

    size: int
    faces: Sequence[int]
    reroll: FaceRange | None = None
    explode: str | None = None
    treat: tuple[FaceRange, int] | None = None
    keep: int | None = None
    lowest: bool = False
    counting: FaceRange | None = None
    repeatedly: bool = False
    explode_on: FaceRange | None = None
    explode_once: bool = False
    dropping: bool = False
    digits: int = 1
    avoiding: tuple[range, ...] = ()

    @property
    def numbers(self) -> Sequence[int]:
        """What one die can show, in rising order. For a d66, that is 11 to 66."""
        return self.faces if self.digits == 1 else _read_as_digits(self.faces, self.digits)

    @property
    def top(self) -> int:
        return self.numbers[-1]

    @property
    def explodes_on(self) -> FaceRange:
        if self.explode is None:
            return range(0)
        top = self.top
        return range(top, top + 1) if self.explode_on is None else self.explode_on

    @property
    def is_plain(self) -> bool:
        """Whether each die is rolled once, and stands as it falls."""
        return not (self.reroll or self.explode or self.treat or self.avoiding) and self.digits == 1

    @property
    def die(self) -> str:
        if isinstance(self.faces, range):
            return "d" + str(self.faces[-1]) * self.digits
        return "dF" if self.faces == (-1, 0, 1) else f"d[{', '.join(map(str, self.faces))}]"

    def treated(self, value: int) -> int:
        return self.treat[1] if self.treat and value in self.treat[0] else value

    def how_many_kept(self, dice: int) -> int:
        if self.keep is None:
            return dice
        return max(0, dice - self.keep) if self.dropping else min(dice, self.keep)

    def kept(self, values: list[int]) -> list[int]:
        if self.keep is None:
            return values
        best_first = sorted(values, reverse=not self.lowest)
        return best_first[: self.how_many_kept(len(values)) if self.dropping else self.keep]

    def score(self, values: list[int]) -> int:
        kept = values if self.keep is None else self.kept(values)
        return sum(kept) if self.counting is None else sum(value in self.counting for value in kept)

    def avoids(self, total: int) -> bool:
        return any(total in totals for totals in self.avoiding)

    def one_die(self, draw: Draw) -> list[int]:
        """The values that come of one of its dice. There are several if that explodes."""
        return [die.value for die in _throw(self, draw, 1)]

    def roll(self, draw: Draw) -> "Rolled":
        if self.reroll is None and self.explode is None and self.digits == 1 and not self.avoiding:
            faces = draw(self, self.size)
            return Rolled(self, self.score(list(map(self.treated, faces)) if self.treat else faces), faces)
        attempts = _attempts(self, draw)
        faces = [face for dice in attempts for die in dice for face in die.faces]
        if self.digits > 1:
            faces = [int(digit) for number in faces for digit in str(number)]
        return Rolled(self, self.score([die.value for die in attempts[-1]]), faces)


@cache
def _read_as_digits(faces: Sequence[int], digits: int) -> tuple[int, ...]:
    return tuple(_number(each) for each in product(faces, repeat=digits))


def _number(digits: Sequence[int]) -> int:
    return int("".join(map(str, digits)))


class Die(NamedTuple):
    """`faces` are the numbers that it showed, of which the first `rerolls` were thrown away."""

    faces: list[int]
    value: int
    rerolls: int


def _attempts(pool: Pool, draw: Draw) -> list[list[Die]]:
    """The dice of each throw of the whole pool. The last throw stands."""
    if pool.digits > 1:
        draw = _drawing_digits(draw)
    attempts = [_throw(pool, draw, pool.size)]
    draws = 0
    while pool.avoiding and pool.avoids(pool.score([die.value for die in attempts[-1]])):
        draws += sum(len(die.faces) for die in attempts[-1])
        if len(attempts) > _MOST_THROWS or draws > _MOST_DRAWS:
            raise error(f"These dice were rolled {len(attempts):,} times, and gave only what had come up already.")
        attempts.append(_throw(pool, draw, pool.size))
    return attempts


def _drawing_digits(draw: Draw) -> Draw:
    """The table is asked for each digit of a d66 as a d6."""
    return lambda pool, count: [_number(draw(pool._replace(digits=1), pool.digits)) for _ in range(count)]


def _throw(pool: Pool, draw: Draw, size: int) -> list[Die]:
    """Rolls die by die, so that a die's further faces follow it at once."""
    reroll, explodes_on = pool.reroll, pool.explodes_on
    dice: list[Die] = []
    draws = 0
    for _ in range(size):
        faces, rerolls = draw(pool, 1), 0
        while reroll and faces[-1] in reroll and (pool.repeatedly or not rerolls):
            faces += draw(pool, 1)
            rerolls += 1
            if draws + rerolls > _MOST_DRAWS:
                raise error(f"These dice were rerolled more than {_MOST_DRAWS:,} times.")
        draws += rerolls
        while faces[-1] in explodes_on:
            if pool.explode == "exploding":
                dice.append(Die(faces, pool.treated(faces[-1]), rerolls))
                faces, rerolls = [], 0
            faces += draw(pool, 1)
            draws += 1
            if draws > _MOST_DRAWS:
                raise error(f"These dice exploded more than {_MOST_DRAWS:,} times.")
            if pool.explode_once:
                break
        dice.append(Die(faces, pool.treated(sum(faces[rerolls:])), rerolls))
    return dice


class Rolled(NamedTuple):
    """`faces` are all that were drawn, in the order rolled."""

    pool: Pool
    total: int
    faces: list[int]

    def dice(self) -> list[tuple[Die, bool]]:
        """Each die of the throw that stands, and whether it was kept."""
        dice = self._attempts()[-1]
        order = sorted(range(len(dice)), key=lambda i: dice[i].value, reverse=not self.pool.lowest)
        kept = set(order[: self.pool.how_many_kept(len(dice))])
        return [(die, index in kept) for index, die in enumerate(dice)]

    def values(self) -> tuple[list[int], list[int]]:
        """Those of the dice that were kept, and of the others."""
        pool = self.pool
        values = self.faces if pool.is_plain else [die.value for die in self._attempts()[-1]]
        best_first, kept = sorted(values, reverse=not pool.lowest), pool.how_many_kept(len(values))
        return best_first[:kept], best_first[kept:]

    def avoided(self) -> list[int]:
        """The totals that came up first, and were rolled again."""
        if not self.pool.avoiding:
            return []
        return [self.pool.score([die.value for die in dice]) for dice in self._attempts()[:-1]]

    def _attempts(self) -> list[list[Die]]:
        faces = iter(self.faces)
        return _attempts(self.pool, lambda _pool, count: list(islice(faces, count)))
