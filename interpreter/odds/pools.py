"""The exact odds of a pool of dice.

One die is first followed through its rerolls and explosions (`_one_die`). A plain sum then adds such dice (`repeat`),
and one that keeps some sweeps their faces (`keep_first`). An exploding die could go on for ever, so it is cut off at a
depth, where its last roll stands.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from math import ceil, comb, log
from operator import add
from typing import TypeVar

from ..core.data import Inspected
from ..core.pools import settled
from ..dice import Pool, nothing_left
from .budget import Budget, TooLarge, multiplying
from .chances import Weighted, mapped, mixed
from .counts import Counts, counts_of, keep_first, repeat

# What is remembered of the faces so far.
Summary = TypeVar("Summary")
# Faces in rising order.
Faces = tuple[int, ...]
# The score of the dice that are sure to be kept, and the values of those that are not yet sure.
Sieve = tuple[int, tuple[int, ...]]
_DEEPEST = 5_000


class PoolOdds:
    """Keeps the odds of each pool that it is asked about.

    `depth` is how far dice explode; with None, far enough that a roll's chance of going further is below `negligible`.
    `cut_off` is the largest such chance among the pools that were asked about.
    """

    def __init__(self, depth: int | None, negligible: Fraction) -> None:
        self.cut_off = Fraction(0)
        self._depth = depth
        self._negligible = negligible
        self._depths: dict[Pool, tuple[int, Fraction]] = {}
        self._totals: dict[Pool, Weighted[int]] = {}
        self._handfuls: dict[Pool, Weighted[Inspected]] = {}

    def forget_cut_off(self) -> None:
        self.cut_off = Fraction(0)

    def _depth_of(self, pool: Pool, budget: Budget) -> int:
        if not pool.explode:
            return 0
        if pool.explode_once:
            return 1
        if pool not in self._depths:
            budget.spend(30 + len(pool.numbers))
            at_first, each_further = _chances_of_exploding(pool)
            if pool.avoiding:
                # The pool is thrown this many times, on average.
                weights, total = self.totals(pool._replace(avoiding=()), budget)
                at_first *= Fraction(total, _not_avoided(weights, pool, int, budget)[1])
            depth = _depth_for(at_first, each_further, self._negligible) if self._depth is None else self._depth
            budget.spend(depth + multiplying(depth * 20, depth * 20))
            self._depths[pool] = depth, min(Fraction(1), at_first * each_further**depth)
        depth, chance = self._depths[pool]
        self.cut_off = max(self.cut_off, chance)
        return depth

    def totals(self, pool: Pool, budget: Budget) -> Weighted[int]:
        depth = self._depth_of(pool, budget)
        if pool not in self._totals:
            counts = _pool_counts(_simplified(pool), depth, budget)
            budget.keep(len(counts.weights) * (100 + counts.total.bit_length() / 8))
            weights = counts.table()
            self._totals[pool] = _not_avoided(weights, pool, int, budget) if pool.avoiding else (weights, counts.total)
        return self._totals[pool]

    def one_die(self, pool: Pool, budget: Budget) -> Weighted[int]:
        """For a pool that does not grow."""
        return _values(_simplified(pool), self._depth_of(pool, budget), budget)

    def scores_of_one_die(
        self, pool: Pool, score: Callable[[int], tuple[int, ...]], budget: Budget
    ) -> Weighted[tuple[int, ...]]:
        """The sums of some scores, over one die of a pool that grows and all that it adds."""
        scores = {face: score(face) for face in pool.numbers}

        def extend(so_far: tuple[int, ...], face: int) -> tuple[int, ...]:
            return _added_in_pairs(so_far, scores[face])

        start = (0,) * len(scores[pool.top])
        return _one_die(_simplified(pool), self._depth_of(pool, budget), start, extend, 1, budget)

    def classes_of_dice(self, pool: Pool, budget: Budget) -> tuple[list[dict[int, int]], Weighted[tuple[int, ...]]]:
        """A pool that grows, as classes of like dice: the faces of each class, and how many dice there may be of each.

        The classes are the first dice and the later ones, that show a face which explodes and that do not. The weight
        of some sizes has yet to be multiplied by that of each die's face.
        """
        depth, pool = self._depth_of(pool, budget), _simplified(pool)
        (first, total), later, explodes_on = _first_face(pool), _ways_to_show(pool.faces), pool.explodes_on
        classes = [
            {face: weight for face, weight in faces.items() if (face in explodes_on) is explodes}
            for faces in ([later] if first == later else [first, later])
            for explodes in (True, False)
        ]
        die: dict[tuple[int, ...], int] = {}
        for exploding in range(depth + 2):
            rolls = [0] * exploding + [1] * (exploding <= depth)
            places = [rolls[0]] + [len(classes) - 2 + each for each in rolls[1:]]
            if all(classes[place] for place in places):
                die[tuple(map(places.count, range(len(classes))))] = len(pool.faces) ** (depth + 1 - len(rolls))
        start = (0,) * len(classes)
        sizes = _all_dice((die, total * len(pool.faces) ** depth), pool.size, start, _added_in_pairs, 1, budget)
        return classes, sizes

    def handfuls(self, pool: Pool, budget: Budget) -> Weighted[Inspected]:
        """Every set of dice that it can show."""
        depth = self._depth_of(pool, budget)
        if pool not in self._handfuls:
            sets, total = _sets(_simplified(pool), depth, budget)
            budget.spend(len(sets) * (3 + pool.size / 5))
            budget.keep(len(sets) * (250 + 8 * pool.size))
            if pool.avoiding:
                sets, total = _not_avoided(sets, pool, lambda dice: pool.score([*dice]), budget)
            self._handfuls[pool] = {settled(pool, dice): weight for dice, weight in sets.items()}, total
        return self._handfuls[pool]


def _added_in_pairs(first: tuple[int, ...], second: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(map(add, first, second))


def _simplified(pool: Pool) -> Pool:
    """A pool with the same odds, that has no digits, and that drops dice only if it may grow."""
    if pool.digits > 1:
        pool = pool._replace(faces=pool.numbers, digits=1)
    if pool.dropping and pool.explode != "exploding":
        pool = pool._replace(keep=pool.how_many_kept(pool.size), dropping=False)
    return pool


def _not_avoided(
    weights: dict[Summary, int], pool: Pool, total_of: Callable[[Summary], int], budget: Budget
) -> Weighted[Summary]:
    budget.spend(len(weights) * (1 + len(pool.avoiding) / 10))
    left = {way: weight for way, weight in weights.items() if not pool.avoids(total_of(way))}
    if not left:
        raise nothing_left(None)
    return left, sum(left.values())


def _chances_of_exploding(pool: Pool) -> tuple[Fraction, Fraction]:
    """At most the chance that some die explodes; and the chance that one which has, does so again."""
    first, total = _first_face(pool)
    explodes_on = pool.explodes_on
    at_first = sum(weight for face, weight in first.items() if face in explodes_on)
    further = sum(face in explodes_on for face in pool.numbers)
    return Fraction(pool.size * at_first, total), Fraction(further, len(pool.numbers))


def _depth_for(at_first: Fraction, each_further: Fraction, negligible: Fraction) -> int:
    """Logarithms get close, and fractions settle it."""
    if at_first < negligible:
        return 0
    depth = max(0, ceil(log(negligible / at_first) / log(each_further)) - 2)
    if depth > _DEEPEST:
        raise TooLarge
    while at_first * each_further**depth >= negligible:
        depth += 1
    return depth


def _ways_to_show(faces: Sequence[int]) -> dict[int, int]:
    return dict.fromkeys(faces, 1) if isinstance(faces, range) else Counter(faces)


def _first_face(pool: Pool) -> Weighted[int]:
    """After any reroll."""
    plain, sides, reroll = _ways_to_show(pool.numbers), len(pool.numbers), pool.reroll
    rerolled = sum(ways for face, ways in plain.items() if face in reroll) if reroll else 0
    if not reroll or not rerolled:
        return plain, sides
    if pool.repeatedly:
        return {face: ways for face, ways in plain.items() if face not in reroll}, sides - rerolled
    weights = {face: ways * (rerolled if face in reroll else rerolled + sides) for face, ways in plain.items()}
    return weights, sides * sides


def _one_die(
    pool: Pool, depth: int, start: Summary, extend: Callable[[Summary, int], Summary], work: float, budget: Budget
) -> Weighted[Summary]:
    """`extend` adds a face to what is remembered of those before it, which takes so much `work`."""
    sides = len(pool.faces)
    bits = (depth + 2) * sides.bit_length()
    each = work + multiplying(bits / 2, bits / 2)
    budget.spend(sides * (depth + 1) * each)
    budget.hold(sides * (depth + 1) * (200 + bits / 8))
    faces, total = _first_face(pool)
    plain = _ways_to_show(pool.faces)
    explodes_on = pool.explodes_on
    ended: dict[Summary, int] = {}
    going = {start: 1}
    for further in range(depth, -1, -1):
        # One way of going on was paid for above.
        budget.spend(sides * max(0, len(going) - 1) * each)
        budget.hold((len(ended) + len(going) * sides) * (200 + bits / 8))
        scale = sides**further
        still_going: dict[Summary, int] = {}
        for so_far, weight in going.items():
            for face, ways in faces.items():
                summary = extend(so_far, face)
                if further and face in explodes_on:
                    still_going[summary] = still_going.get(summary, 0) + weight * ways
                else:
                    ended[summary] = ended.get(summary, 0) + weight * ways * scale
        going, faces = still_going, plain
    return ended, total * sides**depth


def _values(pool: Pool, depth: int, budget: Budget) -> Weighted[int]:
    """Of a die that adds no others to the pool."""
    if pool.explode:
        values = _one_die(pool, depth, 0, add, 1, budget)
    else:
        budget.spend(len(pool.faces))
        budget.hold(len(pool.faces) * 200)
        values = _first_face(pool)
    return mapped(values, pool.treated, budget) if pool.treat else values


def _pool_counts(pool: Pool, depth: int, budget: Budget) -> Counts:
    if pool.size == 0 or (pool.keep == 0 and not pool.dropping):
        return Counts(0, [1], 1)

    def score(value: int) -> int:
        return value if pool.counting is None else int(value in pool.counting)

    if pool.explode == "exploding":
        if pool.keep is None:
            die = _one_die(pool, depth, 0, lambda so_far, face: so_far + score(pool.treated(face)), 1.5, budget)
            return repeat(counts_of(*die), pool.size, budget)
        if pool.reroll or pool.treat or pool.dropping or pool.explode_once or pool.explode_on is not None:
            return counts_of(*_sifted_as_it_grows(pool, pool.keep, depth, budget))
        return counts_of(*_kept_of_growing_pool(pool, pool.keep, depth, budget))
    values, total = _values(pool, depth, budget)
    if pool.keep is None or pool.keep >= pool.size:
        die = (values, total) if pool.counting is None else mapped((values, total), score, budget)
        return repeat(counts_of(*die), pool.size, budget)
    # The sweep is quickest where scores fall, so a pool that keeps its lowest is swept negated.
    sign = -1 if pool.lowest else 1
    faces = [(sign * score(value), values[value]) for value in sorted(values, reverse=not pool.lowest)]
    kept = keep_first(faces, pool.size, pool.keep, budget)
    return kept.negated() if pool.lowest else kept


def _kept_of_growing_pool(pool: Pool, keep: int, depth: int, budget: Budget) -> Weighted[int]:
    """For a pool in which each top face adds a die of its own.

    Each first die leads to some top faces, and then to one lesser face unless it is cut off. The lesser faces are alike
    however many tops came before them. So it is enough to know how many of each are kept, and to weigh the lesser ones
    as a plain pool.
    """
    sides, on_top = len(pool.faces), pool.faces.count(pool.top)
    budget.spend((depth + 1) * (1 + multiplying(depth * sides.bit_length(), depth * sides.bit_length())))
    weights = [on_top**tops * (sides - on_top) * sides ** (depth - tops) for tops in range(depth + 1)]
    tops_of_one = Counts(0, weights, sides ** (depth + 1))
    # The weight of keeping so many tops, and so many of so many lesser faces.
    cases: dict[tuple[int, int, int], int] = {}
    for ended in range(pool.size, -1, -1):
        cut_off_tops = (depth + 1) * (pool.size - ended)
        tops_of_all = repeat(tops_of_one, ended, budget) if ended else Counts(0, [1], 1)
        ways = comb(pool.size, ended) * on_top**cut_off_tops
        budget.spend(len(tops_of_all.weights) * (1 + multiplying(ways.bit_length(), tops_of_all.total.bit_length())))
        for tops, weight in tops_of_all.shifted(cut_off_tops).table().items():
            kept_tops = min(tops, max(0, keep - ended) if pool.lowest else keep)
            kept_lesser = min(ended, keep - kept_tops)
            case = (kept_tops, ended if kept_lesser else 0, kept_lesser)
            cases[case] = cases.get(case, 0) + ways * weight

    def totals(kept_tops: int, lesser: int, kept_lesser: int) -> Weighted[int]:
        plain = pool._replace(size=lesser, faces=pool.faces[:-on_top], explode=None, keep=kept_lesser)
        counts = _pool_counts(plain, 0, budget).shifted(kept_tops * pool.score([pool.top]))
        return counts.table(), counts.total

    return mixed(((weight, totals(*case)) for case, weight in cases.items()), tops_of_one.total**pool.size, budget)


def _sifted_as_it_grows(pool: Pool, keep: int, depth: int, budget: Budget) -> Weighted[int]:
    """For any pool that grows. It remembers only the dice that would be kept so far, or dropped."""
    every_die = pool._replace(keep=None)

    def join(first: Sieve, second: Sieve) -> Sieve:
        banked, values = first[0] + second[0], sorted(first[1] + second[1], reverse=pool.lowest == pool.dropping)
        if pool.dropping:
            banked += every_die.score(values[keep:])
        return banked, tuple(values[:keep])

    def extend(so_far: Sieve, face: int) -> Sieve:
        return join(so_far, (0, (pool.treated(face),)))

    work = 2 + min(keep, pool.size * (depth + 1)) / 10
    die = _one_die(pool, depth, (0, ()), extend, work, budget)
    sieves = _all_dice(die, pool.size, (0, ()), join, work, budget)
    return mapped(sieves, lambda sieve: sieve[0] if pool.dropping else every_die.score([*sieve[1]]), budget)


def _sets(pool: Pool, depth: int, budget: Budget) -> Weighted[Faces]:
    """The values of all the dice."""

    def join(first: Faces, second: Faces) -> Faces:
        return tuple(sorted(first + second))

    def extend(so_far: Faces, face: int) -> Faces:
        return join(so_far, (pool.treated(face),))

    if pool.explode == "exploding":
        work = 1 + pool.size * (depth + 1) / 60
        die = _one_die(pool, depth, (), extend, work, budget)
    else:
        work = 0.7 + pool.size / 40
        die = mapped(_values(pool, depth, budget), lambda value: join((), (value,)), budget)
    return _all_dice(die, pool.size, (), join, work, budget)


def _all_dice(
    die: Weighted[Summary],
    size: int,
    start: Summary,
    join: Callable[[Summary, Summary], Summary],
    work: float,
    budget: Budget,
) -> Weighted[Summary]:
    """Adds one die at a time, merging the ways that come to the same."""
    additions, total = die
    summaries = {start: 1}
    for count in range(1, size + 1):
        each = work + multiplying(count * total.bit_length(), total.bit_length())
        budget.spend(len(summaries) * len(additions) * each)
        grown: dict[Summary, int] = {}
        for so_far, weight in summaries.items():
            for more, ways in additions.items():
                summary = join(so_far, more)
                grown[summary] = grown.get(summary, 0) + weight * ways
        summaries = grown
    return summaries, total**size
