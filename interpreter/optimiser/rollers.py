"""Rolls pools of dice for trials. All that is the same for each roll of a pool is worked out once, in its roller.

A roller draws the same random numbers as `Pool.roll`, but keeps no record of the faces.
"""

from collections.abc import Callable
from functools import cached_property, partial
from math import floor

from ...grammar import Span
from ..core.data import Inspected
from ..core.pools import settled
from ..dice import Pool
from .world import TrialWorld

Roller = Callable[[], int | Inspected]
MOST_SIDES = 100
_TICKS_FOR_A_DIE = 22
_TICKS_FOR_A_POOL = 50
_STEPS_TO_MAKE_ONE = 30
_STEPS_TO_LOOK_AT_DICE = 5


class _RollsOn(Exception):
    """A die needs another face."""


def result_of(pool: Pool, values: list[int], each_die: bool | None) -> int | Inspected:
    """For dice that have been rerolled, exploded and treated already.

    `each_die` is that of the `Inspect` round the roll, or None if there is none and only the total is wanted.
    """
    if each_die:
        return settled(pool, tuple(sorted(values)))
    total = pool.score(values)
    return total if each_die is None else Inspected(total, total, None)


class Rollers:
    """The ways to roll one pool. Each is made when it is first used."""

    def __init__(self, world: TrialWorld, pool: Pool, span: Span, is_kept: bool) -> None:
        self._world = world
        self._pool = pool
        self._span = span
        self._is_quick = is_kept and not pool.avoiding and pool.digits == 1 and len(pool.faces) <= MOST_SIDES
        # The values that come of one die, and their score, by the sides that it shows in turn. None if it rolls on.
        self._dice: dict[tuple[int, ...], tuple[list[int], int] | None] = {}

    @cached_property
    def total(self) -> Roller:
        return self._adding() if self._is_quick and self._pool.keep is None else self._looking_up(None)

    @cached_property
    def with_natural(self) -> Roller:
        return self._looking_up(False)

    @cached_property
    def with_each_die(self) -> Roller:
        return self._looking_up(True)

    def recorded(self) -> int:
        return self._world.roll(self._pool, self._span)

    def _roll_plainly(self, each_die: bool | None) -> int | Inspected:
        self._world.spend(_STEPS_TO_LOOK_AT_DICE * (1 + self._pool.size // 2))
        start = len(self._world.rolled)
        total = self.recorded()
        return total if each_die is None else self._world.inspect(start, total, each_die)

    def _first_throws(self) -> list[tuple[list[int], int] | None]:
        self._world.spend(_STEPS_TO_MAKE_ONE)
        return [self._die_showing((side,)) for side in range(len(self._pool.faces))]

    def _adding(self) -> Roller:
        """Each die scores by itself."""
        world, pool = self._world, self._pool
        random, dice, sides = world.random, range(pool.size), float(len(pool.faces))
        scores = [die and die[1] for die in self._first_throws()]
        ticks = _TICKS_FOR_A_POOL + _TICKS_FOR_A_DIE * pool.size

        def roll() -> int:
            world.ticks -= ticks
            if world.ticks < 0:
                world.give_up()
            total = 0
            for _ in dice:
                side = floor(random() * sides)
                score = scores[side]
                total += self._rolled_on(side)[1] if score is None else score
            return total

        def roll_one() -> int:
            world.ticks -= ticks
            side = floor(random() * sides)
            score = scores[side]
            return self._rolled_on(side)[1] if score is None else score

        return roll_one if pool.size == 1 else roll

    def _looking_up(self, each_die: bool | None) -> Roller:
        """The result for each handful is kept, as far as there is room."""
        if not self._is_quick:
            return partial(self._roll_plainly, each_die)
        world, pool = self._world, self._pool
        random, dice, sides = world.random, range(pool.size), float(len(pool.faces))
        first_throws = self._first_throws()
        ticks = 2 * (_TICKS_FOR_A_POOL + _TICKS_FOR_A_DIE * pool.size)
        results: dict[tuple[int, ...], int | Inspected] = {}

        def roll() -> int | Inspected:
            world.ticks -= ticks
            if world.ticks < 0:
                world.give_up()
            values: list[int] = []
            for _ in dice:
                side = floor(random() * sides)
                values += (first_throws[side] or self._rolled_on(side))[0]
            values.sort()
            handful = tuple(values)
            result = results.get(handful)
            if result is None:
                world.spend(_STEPS_TO_LOOK_AT_DICE + len(values) // 4)
                result = result_of(pool, values, each_die)
                if world.has_room_for(handful, result):
                    results[handful] = result
            return result

        return roll

    def _rolled_on(self, side: int) -> tuple[list[int], int]:
        """For a die whose first face is rerolled or explodes."""
        world, sides = self._world, len(self._pool.faces)
        shown = (side,)
        while True:
            world.ticks -= 4 * _TICKS_FOR_A_DIE
            shown += (floor(world.random() * sides),)
            if die := self._dice[shown] if shown in self._dice else self._die_showing(shown):
                return die
            if world.ticks < 0:
                world.give_up()

    def _die_showing(self, shown: tuple[int, ...]) -> tuple[list[int], int] | None:
        pool, left = self._pool, list(reversed(shown))
        self._world.spend(_STEPS_TO_LOOK_AT_DICE + len(shown))

        def draw(_pool: Pool, _count: int) -> list[int]:
            if not left:
                raise _RollsOn
            return [pool.faces[left.pop()]]

        try:
            values = pool.one_die(draw)
            die = values, pool.score(values)
        except _RollsOn:
            die = None
        if self._world.has_room_for(shown, die):
            self._dice[shown] = die
        return die
