"""The odds of what is read from some pools: their counts, sums, ranks and sets, without listing their handfuls.

The faces are swept in order, asking of each how many dice of each sort show it. A plan of steps says how the pools are
put together, cancelled and sifted, and so how many of those dice each step keeps. Ways merge if they have as many dice
still to fall and have read alike so far, and a way is finished as soon as no later face could change what is read.
The method is from Albert Liu's paper on Icepool (AIIDE 2022).

Nearly every reading only grows by additions. So all are kept as the digits of one integer, and a face adds to that.
"""

from collections.abc import Iterator
from itertools import product
from math import comb, prod

from .budget import Budget, multiplying
from .chances import Weighted, mapped
from .counts import keep_first
from .independent import added
from .plans import Alike, Compared, Growing, Linear, Plan, Rolled, Sifter, Window
from .pools import PoolOdds

# How many dice of each sort are still to fall.
Left = tuple[int, ...]
# What the sifter remembers. It is None once nothing more can be read.
Marks = tuple[int, ...] | None
States = dict[tuple[Left, Marks], dict[int, int]]
# How many dice of each Rolled show a face, how many of each sort are then left, and the ways for that to happen.
Showing = tuple[tuple[int, ...], Left, int]
Readings = tuple[int, ...]


class CannotSweep(Exception):
    """These pools have to be weighed handful by handful."""


def readings_of(plan: Plan, pools: PoolOdds, budget: Budget) -> Weighted[Readings]:
    budget.spend(10 + 3 * len(plan.steps))
    if plan.only_adds:
        return _added_up(plan, pools, budget)
    return _first_few(plan, budget) or _Sweep(plan, pools, budget).run()


def _added_up(plan: Plan, pools: PoolOdds, budget: Budget) -> Weighted[Readings]:
    """Each die adds to the readings by itself, so this is a sum of dice whose faces are the digits of one number."""
    sifter = Sifter(plan, from_top=True)
    dice: list[tuple[Weighted[Readings], int]] = []
    for place, step in enumerate(sifter.rolled):
        for sort in step.sorts:

            def score(face: int, place: int = place) -> Readings:
                return sifter.for_one_die(place, face)

            if isinstance(sort, Growing):
                scores = pools.scores_of_one_die(sort.pool, lambda face, sort=sort: score(sort.treated(face)), budget)
                dice.append((scores, sort.pool.size))
            else:
                budget.spend(len(sort.weights) * (1 + len(plan.readings)))
                dice.append((mapped((dict(sort.weights), sort.total), score, budget), sort.size))
    least = [0] * len(plan.readings)
    bases = [1] * len(plan.readings)
    for (scores, _), size in dice:
        for digit, values in enumerate(zip(*scores, strict=True)):
            least[digit] += size * min(values)
            bases[digit] += size * (max(values) - min(values))
    units = [prod(bases[:digit]) for digit in range(len(bases))]

    def packed(readings: Readings | list[int]) -> int:
        return sum([value * unit for value, unit in zip(readings, units, strict=True)])

    numbers = [(mapped(scores, packed, budget), size) for scores, size in dice if size]
    weights, total = added(numbers, budget, -packed(least))
    budget.spend(len(weights) * (0.2 + 0.12 * len(units)))
    digits = [
        [low + number // unit % base for number in weights] for low, unit, base in zip(least, units, bases, strict=True)
    ]
    return dict(zip(zip(*digits, strict=True), weights.values(), strict=True)), total


def _first_few(plan: Plan, budget: Budget) -> Weighted[Readings] | None:
    """The commonest case has a quicker way: the sum of the highest or the lowest few of some like dice."""
    match plan:
        case Plan((Rolled((Alike() as dice,)), Window(0, 0, int(keep), from_top)), (Linear((term,)),)):
            if term.step != 1 or term.faces is not None or not 0 < keep <= dice.size:
                return None
        case _:
            return None
    sign = 1 if from_top else -1
    faces = sorted([(sign * face, weight) for face, weight in dice.weights], reverse=True)
    if sum(weight for _, weight in faces) != dice.total:
        return None
    counts = keep_first(faces, dice.size, keep, budget)
    return {(term.sign * sign * value,): weight for value, weight in counts.table().items()}, counts.total


def _direction(plan: Plan) -> bool:
    """Whether to sweep from the top. A window on so many dice can be turned round, but not one on however many."""
    windows = [step for step in plan.steps if isinstance(step, Window)]
    sizes = plan.sizes()
    needed = {window.from_top for window in windows if sizes[window.pool] is None}
    needed |= {True for reading in plan.readings if isinstance(reading, Compared)}
    if len(needed) > 1:
        raise CannotSweep
    return needed.pop() if needed else not windows or any(window.from_top for window in windows)


class _Sweep:
    def __init__(self, plan: Plan, pools: PoolOdds, budget: Budget) -> None:
        self._budget = budget
        self._plan = plan
        from_top = _direction(plan)
        self._sifter = Sifter(plan, from_top)
        # For each sort of dice, the weights of its faces and which Rolled it belongs to.
        self._sorts: list[dict[int, int]] = []
        self._owners: list[int] = []
        self._start: dict[Left, int] = {(): 1}
        self._total = 1
        for place, step in enumerate(self._sifter.rolled):
            for sort in step.sorts:
                self._take_in(sort, place, pools)
        self._faces = sorted({face for weights in self._sorts for face in weights}, reverse=from_top)
        if any(isinstance(reading, Compared) for reading in plan.readings) and self._faces and self._faces[-1] < 0:
            raise CannotSweep
        most_dice = max(map(sum, self._start))
        self._sifter.make_room(most_dice, max(map(abs, self._faces), default=0))
        self._showings: dict[tuple[Left, tuple[int, ...], tuple[bool, ...]], list[Showing]] = {}

    def _take_in(self, sort: Alike | Growing, owner: int, pools: PoolOdds) -> None:
        """A pool that grows is some dice that exploded and some that did not, in numbers that are left to chance."""
        if isinstance(sort, Growing):
            faces, (sizes, total) = pools.classes_of_dice(sort.pool, self._budget)
            weights = [mapped((each, 1), sort.treated, self._budget)[0] for each in faces]
        else:
            weights, sizes, total = [dict(sort.weights)], {(sort.size,): 1}, sort.total**sort.size
        self._budget.spend(len(self._start) * len(sizes) + sum(map(len, weights)) / 4)
        self._sorts += weights
        self._owners += [owner] * len(weights)
        self._start = {
            left + more: weight * ways for left, weight in self._start.items() for more, ways in sizes.items()
        }
        self._total *= total

    def run(self) -> Weighted[Readings]:
        sifter = self._sifter
        states: States = {(left, sifter.first_marks): {sifter.first_number: ways} for left, ways in self._start.items()}
        ended: dict[int, int] = {}
        rests = [sum(weights.values()) for weights in self._sorts]
        if not self._faces:
            ended = {sifter.first_number: self._total}
        for place, (face, heirs) in enumerate(zip(self._faces, self._heirs(), strict=True)):
            if not states:
                break
            weights = tuple([each.get(face, 0) for each in self._sorts])
            rests = [rest - weight for rest, weight in zip(rests, weights, strict=True)]
            sifter.come_to(self._faces, place)
            states = self._after_face(self._pooled(states, heirs), weights, tuple([not rest for rest in rests]))
            for left, marks in [key for key in states if key[1] is None]:
                # The dice that are left may show anything.
                ways = prod(map(pow, rests, left))
                for number, weight in states.pop((left, marks)).items():
                    ended[number] = ended.get(number, 0) + weight * ways
        return mapped((ended, self._total), sifter.readings_in, self._budget)

    def _heirs(self) -> Iterator[list[int]]:
        """At each face, for each sort, the first that it can no longer be told from: a d12 below 11 is a d10."""
        futures: list[list[int]] = []
        known: dict[tuple[int, int], int] = {}
        later = [-1 - owner for owner in self._owners]
        self._budget.spend(len(self._faces) * (1 + len(self._sorts) / 2))
        for face in reversed(self._faces):
            pairs = [(future, weights.get(face, 0)) for future, weights in zip(later, self._sorts, strict=True)]
            later = [known.setdefault(pair, len(known)) for pair in pairs]
            futures.append(later)
        for future in reversed(futures):
            yield [future.index(each) for each in future]

    def _pooled(self, states: States, heirs: list[int]) -> States:
        if not any(left[sort] for sort, heir in enumerate(heirs) if heir != sort for left, _ in states):
            return states
        pooled: States = {}
        for (left, marks), numbers in states.items():
            self._budget.spend(1 + len(left) / 8 + len(numbers) / 5)
            together = [0] * len(left)
            for count, heir in zip(left, heirs, strict=True):
                together[heir] += count
            alike = pooled.setdefault((tuple(together), marks), {})
            for number, weight in numbers.items():
                alike[number] = alike.get(number, 0) + weight
        return pooled

    def _after_face(self, states: States, weights: tuple[int, ...], is_last: tuple[bool, ...]) -> States:
        grown: States = {}
        effects: dict[Marks, dict[tuple[int, ...], tuple[Marks, int]]] = {}
        bits = self._total.bit_length()
        work = 0.12 + multiplying(bits / 2, bits / 4)
        for (left, marks), numbers in states.items():
            assert marks is not None
            showings = self._ways_to_show(left, weights, is_last)
            self._budget.spend(1 + len(showings) * (0.45 + len(numbers) * work))
            known = effects.setdefault(marks, {})
            items = numbers.items()
            for showing, now_left, ways in showings:
                effect = known.get(showing)
                if effect is None:
                    effect = known[showing] = self._sifter.effect(marks, showing, self._budget)
                now_marks, change = effect
                following = grown.get((now_left, now_marks))
                if following is None:
                    following = grown[now_left, now_marks] = {}
                for number, weight in items:
                    following[number + change] = following.get(number + change, 0) + weight * ways
            if len(showings) * len(numbers) > 5000:
                self._budget.hold(sum(map(len, grown.values())) * (100 + bits / 8))
        self._budget.hold(sum([300 + len(numbers) * (100 + bits / 8) for numbers in grown.values()]))
        return grown

    def _ways_to_show(self, left: Left, weights: tuple[int, ...], is_last: tuple[bool, ...]) -> list[Showing]:
        key = (left, weights, is_last)
        if key not in self._showings:
            counts = [
                [dice] if last else range(dice + 1 if weight else 1)
                for dice, weight, last in zip(left, weights, is_last, strict=True)
            ]
            bits = sum([dice * weight.bit_length() for dice, weight in zip(left, weights, strict=True)])
            size = prod(map(len, counts))
            self._budget.spend(size * (0.6 + len(left) / 6 + 3 * multiplying(bits / 2, bits / 2)))
            self._budget.keep(size * (250 + bits / 8))
            ways = [
                [comb(dice, count) * weight**count for count in each]
                for dice, weight, each in zip(left, weights, counts, strict=True)
            ]
            remaining = [[dice - count for count in each] for dice, each in zip(left, counts, strict=True)]
            showings = self._by_owner(product(*counts))
            self._showings[key] = list(zip(showings, product(*remaining), map(prod, product(*ways)), strict=True))
        return self._showings[key]

    def _by_owner(self, showings: Iterator[tuple[int, ...]]) -> Iterator[tuple[int, ...]]:
        """From how many of each sort show a face to how many of each Rolled do."""
        owners, count = self._owners, len(self._sifter.rolled)
        if owners == list(range(count)):
            return showings
        spans = [
            slice(sum(each < owner for each in owners), sum(each <= owner for each in owners)) for owner in range(count)
        ]
        return (tuple([sum(showing[span]) for span in spans]) for showing in showings)
