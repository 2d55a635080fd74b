"""Rolls pools of dice for trials. All that is the same for each roll of a pool is worked out once, in its roller.

A roller draws the same random numbers as `Pool.roll`, but keeps no record of the faces.
"""

from collections.abc import Callable
from functools import partial
from math import floor

from ...grammar import Span
from ..core.data import Inspected
from ..core.primitives import Value
from ..dice import Pool, Rolled
from ..runtime.world import inspected
from .world import TrialWorld

Roller = Callable[[], Value]
MOST_SIDES = 100
_TICKS_FOR_A_DIE = 10
_TICKS_FOR_A_POOL = 60
_STEPS_TO_MAKE_ONE = 30
_STEPS_TO_LOOK_AT_DICE = 5
_MOST_ROLLERS = 1_000


class Rollers:
    """`each_die` is None where only the total is wanted. Otherwise it is that of the `Inspect` round the roll."""

    def __init__(self, world: TrialWorld, each_die: bool | None) -> None:
        self._world = world
        self._each_die = each_die
        self._made: dict[Pool, Roller] = {}

    def roll(self, pool: Pool, span: Span) -> Value:
        return (self._made.get(pool) or self.roller(pool, span))()

    def roller(self, pool: Pool, span: Span) -> Roller:
        if pool.avoiding or pool.digits > 1 or len(pool.faces) > MOST_SIDES or len(self._made) > _MOST_ROLLERS:
            return partial(self._roll_plainly, pool, span)
        self._world.spend(_STEPS_TO_MAKE_ONE + len(pool.faces))
        if self._each_die is None and pool.keep is None:
            roller = self._adding(pool)
        else:
            roller = self._looking_up(pool)
        self._made[pool] = roller
        return roller

    def result(self, pool: Pool, values: list[int]) -> int | Inspected:
        """For dice that have been rerolled, exploded and treated already."""
        total = pool.score(values)
        if self._each_die is None:
            return total
        settled = pool._replace(reroll=None, explode=None, treat=None)
        return inspected([Rolled(settled, total, values)], total, self._each_die)

    def _roll_plainly(self, pool: Pool, span: Span) -> int | Inspected:
        world = self._world
        start = len(world.rolled)
        total = world.roll(pool, span)
        return total if self._each_die is None else world.inspect(start, total, self._each_die)

    def _adding(self, pool: Pool) -> Roller:
        """Each die scores by itself."""
        world, random, dice, sides = self._world, self._world.random, range(pool.size), float(len(pool.faces))
        scores = [None if value is None else pool.score([value]) for value in _standing(pool)]
        ticks = _TICKS_FOR_A_POOL + _TICKS_FOR_A_DIE * pool.size

        def roll() -> int:
            world.ticks -= ticks
            if world.ticks < 0:
                world.give_up()
            total = 0
            for _ in dice:
                side = floor(random() * sides)
                score = scores[side]
                total += pool.score(self._rolled_on(pool, side)) if score is None else score
            return total

        return roll

    def _looking_up(self, pool: Pool) -> Roller:
        """The result for each handful is kept, as far as there is room."""
        world, random, dice, sides = self._world, self._world.random, range(pool.size), float(len(pool.faces))
        standing = _standing(pool)
        ticks = 2 * (_TICKS_FOR_A_POOL + _TICKS_FOR_A_DIE * pool.size)
        results: dict[tuple[int, ...], int | Inspected] = {}

        def roll() -> int | Inspected:
            world.ticks -= ticks
            if world.ticks < 0:
                world.give_up()
            values: list[int] = []
            for _ in dice:
                side = floor(random() * sides)
                value = standing[side]
                if value is None:
                    values += self._rolled_on(pool, side)
                else:
                    values.append(value)
            values.sort()
            handful = tuple(values)
            result = results.get(handful)
            if result is None:
                world.spend(_STEPS_TO_LOOK_AT_DICE + len(values) // 4)
                result = self.result(pool, values)
                if world.has_room_for(handful, result):
                    results[handful] = result
            return result

        return roll

    def _rolled_on(self, pool: Pool, side: int) -> list[int]:
        """The values that come of one die, whose first face is rerolled or explodes."""
        dice = pool.one_die_from(pool.faces[side], self._world.draw)
        self._world.spend(2 + sum(len(die.faces) for die in dice))
        return [die.value for die in dice]


def _standing(pool: Pool) -> list[int | None]:
    """The value of each side of a die, or None if that is not the end of its rolling."""
    further = pool.reroll or (), pool.explodes_on
    return [None if any(face in faces for faces in further) else pool.treated(face) for face in pool.faces]
