"""Plans for sweeping.py: how some pools are made from their dice, and what is read of them.

A step names earlier ones by their places in the plan. Of the dice that show one face, each keeps some and drops some.
"""

from collections.abc import Sequence
from typing import NamedTuple, assert_never

from ..core.primitives import Operation
from ..dice import FaceRange, Pool
from .budget import Budget


class Alike(NamedTuple):
    """So many dice, each of which shows these faces with these weights."""

    size: int
    weights: tuple[tuple[int, int], ...]
    total: int


class Growing(NamedTuple):
    """A pool whose dice add others. Each of the `sieves` treats their faces, after the pool itself has."""

    pool: Pool
    sieves: tuple[Pool, ...]

    def treated(self, face: int) -> int:
        for sieve in (self.pool, *self.sieves):
            face = sieve.treated(face)
        return face


class Rolled(NamedTuple):
    sorts: tuple[Alike | Growing, ...]


class Together(NamedTuple):
    parts: tuple[int, ...]


class Cancelled(NamedTuple):
    pool: int
    others: int


class Window(NamedTuple):
    """Counting from 0 at one end, it keeps the dice from `start` and before `stop`."""

    pool: int
    start: int
    stop: int | None
    from_top: bool


Step = Rolled | Together | Cancelled | Window


class Term(NamedTuple):
    """The sum of the dice that a step keeps; or how many show some `faces`, perhaps `with_dropped` ones too."""

    sign: int
    step: int
    faces: FaceRange | None = None
    with_dropped: bool = False


class Linear(NamedTuple):
    terms: tuple[Term, ...]


class Largest(NamedTuple):
    """The size of a step's largest set, or its face."""

    step: int
    wants_face: bool


class Compared(NamedTuple):
    """Whether a comparison holds between two Windows of one die each. It is known as soon as either die is."""

    first: int
    second: int
    comparison: Operation


Reading = Linear | Largest | Compared


class Plan(NamedTuple):
    steps: tuple[Step, ...]
    readings: tuple[Reading, ...]

    @property
    def only_adds(self) -> bool:
        """Whether what each die does is the same whatever the others show."""
        are_linear = all(isinstance(reading, Linear) for reading in self.readings)
        return are_linear and all(isinstance(step, Rolled | Together) for step in self.steps)

    def sizes(self) -> list[int | None]:
        """How many dice each step keeps, unless that depends on how they fall."""
        sizes: list[int | None] = []
        for step in self.steps:
            sizes.append(_size_of(step, sizes))
        return sizes


def _size_of(step: Step, earlier: list[int | None]) -> int | None:
    match step:
        case Rolled():
            parts = [sort.size if isinstance(sort, Alike) else None for sort in step.sorts]
        case Together():
            parts = [earlier[part] for part in step.parts]
        case Cancelled():
            return None
        case Window():
            size = earlier[step.pool]
            return size and len(range(size)[step.start : step.stop])
        case _:
            assert_never(step)
    return None if None in parts else sum([part or 0 for part in parts])


def turned(window: Window, size: int) -> Window:
    """The same dice, counted from the other end."""
    kept = range(size)[window.start : window.stop]
    return Window(window.pool, size - kept.stop, size - kept.start, not window.from_top)


class Sifter:
    """Takes the dice that show one face through a plan.

    Its marks are how many dice have come to each Window, and then the size and the face of each largest set so far.
    The readings are the digits of one number, each counted from the middle of its range as it may be negative.
    """

    def __init__(self, plan: Plan, from_top: bool) -> None:
        self._readings = plan.readings
        self._from_top = from_top
        self._steps = list(plan.steps)
        sizes = plan.sizes()
        self._windows: dict[int, int] = {}
        for place, step in enumerate(plan.steps):
            if isinstance(step, Window):
                self._windows[place] = len(self._windows)
                if step.from_top != from_top:
                    self._steps[place] = turned(step, sizes[step.pool] or 0)
        self.rolled = [step for step in plan.steps if isinstance(step, Rolled)]
        sets = sum(isinstance(reading, Largest) for reading in plan.readings)
        self.first_marks = (0,) * (len(self._windows) + 2 * sets)
        self.first_number = 0
        self._base = 1
        self._face = 0
        self._is_last = False
        self._last_faces: dict[FaceRange | None, int] = {}
        self._place = 0
        self._sifted: dict[tuple[tuple[int, ...], tuple[int, ...]], _Sifted] = {}

    def make_room(self, dice: int, largest_face: int) -> None:
        """Chooses a base that no reading can overflow."""
        most: list[int] = []
        for step in self._steps:
            if isinstance(step, Together):
                most.append(sum(most[part] for part in step.parts))
            else:
                most.append(dice if isinstance(step, Rolled) else most[step.pool])
        terms = max(len(reading.terms) if isinstance(reading, Linear) else 1 for reading in self._readings)
        half = terms * max(1, *most) * max(1, largest_face)
        self._base = 2 * half + 1
        for reading in reversed(self._readings):
            # Two dice that are not there are both 0.
            start = reading.comparison.function(0, 0) if isinstance(reading, Compared) else 0
            self.first_number = self.first_number * self._base + half + start

    def readings_in(self, number: int) -> tuple[int, ...]:
        readings: list[int] = []
        for reading in self._readings:
            number, digit = divmod(number, self._base)
            value = digit - self._base // 2
            readings.append(bool(value) if isinstance(reading, Compared) else value)
        return tuple(readings)

    def come_to(self, faces: Sequence[int], place: int) -> None:
        if not place:
            terms = [term for reading in self._readings if isinstance(reading, Linear) for term in reading.terms]
            for counted in {term.faces for term in terms}:
                places = [at for at, face in enumerate(faces) if (face if counted is None else face in counted)]
                self._last_faces[counted] = max(places, default=-1)
        self._face, self._place, self._is_last = faces[place], place, place == len(faces) - 1

    def for_one_die(self, rolled: int, face: int) -> tuple[int, ...]:
        """What it adds to each reading of a plan that only adds."""
        sifted = self._sift((), tuple([int(place == rolled) for place in range(len(self.rolled))]))
        return tuple([_linear(reading, sifted, face) for reading in self._readings if isinstance(reading, Linear)])

    def effect(
        self, marks: tuple[int, ...], showing: tuple[int, ...], budget: Budget
    ) -> tuple[tuple[int, ...] | None, int]:
        """The marks afterwards, or None if nothing more can be read; and what is added to the number."""
        budget.spend(1.5 + 0.7 * len(self._readings) + 0.2 * len(self._steps))
        face, windows = self._face, len(self._windows)
        sifted = self._sift(marks[:windows], showing)
        now_marks = sifted.passed
        change, unit, is_open = 0, 1, False
        for reading in self._readings:
            if type(reading) is Linear:
                change += unit * _linear(reading, sifted, face)
                is_open = is_open or self._may_grow(reading, sifted)
            elif type(reading) is Compared:
                change += unit * self._compared(reading, sifted)
                is_open = is_open or (sifted.is_open[reading.first] and sifted.is_open[reading.second])
            elif type(reading) is Largest:
                before = marks[len(now_marks) : len(now_marks) + 2]
                after = self._largest(before, sifted.kept[reading.step], reading.wants_face)
                change += unit * (after[reading.wants_face] - before[reading.wants_face])
                now_marks += after
                is_open = is_open or sifted.is_open[reading.step]
            unit *= self._base
        return (now_marks if is_open and not self._is_last else None), change

    def _may_grow(self, reading: Linear, sifted: "_Sifted") -> bool:
        for term in reading.terms:
            if self._last_faces[term.faces] > self._place and (term.with_dropped or sifted.is_open[term.step]):
                return True
        return False

    def _compared(self, reading: Compared, sifted: "_Sifted") -> int:
        first, second = sifted.kept[reading.first], sifted.kept[reading.second]
        was_known = not (first or sifted.is_open[reading.first]) or not (second or sifted.is_open[reading.second])
        if was_known or not self._face:
            return 0
        return reading.comparison.function(first, second) - reading.comparison.function(0, 0)

    def _largest(self, before: tuple[int, ...], size: int, wants_face: bool) -> tuple[int, ...]:
        """Of two sets of one size, that of the higher face counts."""
        if size > before[0] or (size and size == before[0] and not self._from_top):
            return size, self._face if wants_face else 0
        return before

    def _sift(self, passed: tuple[int, ...], showing: tuple[int, ...]) -> "_Sifted":
        key = (passed, showing)
        if key in self._sifted:
            return self._sifted[key]
        kept: list[int] = []
        dropped: list[int] = []
        is_open: list[bool] = []
        now_passed: list[int] = []
        counts = iter(showing)
        for step in self._steps:
            if type(step) is Window:
                before = passed[len(now_passed)]
                after = before + kept[step.pool]
                end = after if step.stop is None else min(after, step.stop)
                keeping = max(0, end - max(before, step.start))
                now_passed.append(min(after, step.start) if step.stop is None else end)
                dropped.append(dropped[step.pool] + kept[step.pool] - keeping)
                kept.append(keeping)
                is_open.append(end != step.stop)
            elif type(step) is Together:
                kept.append(sum([kept[part] for part in step.parts]))
                dropped.append(sum([dropped[part] for part in step.parts]))
                is_open.append(True)
            else:
                kept.append(max(0, kept[step.pool] - kept[step.others]) if type(step) is Cancelled else next(counts))
                dropped.append(0)
                is_open.append(True)
        self._sifted[key] = _Sifted(kept, dropped, is_open, tuple(now_passed))
        return self._sifted[key]


class _Sifted(NamedTuple):
    """For each step: how many dice it has kept and dropped, and whether it may keep any more."""

    kept: list[int]
    dropped: list[int]
    is_open: list[bool]
    passed: tuple[int, ...]


def _linear(reading: Linear, sifted: _Sifted, face: int) -> int:
    total = 0
    for sign, step, faces, with_dropped in reading.terms:
        if faces is None:
            total += sign * face * sifted.kept[step]
        elif face in faces:
            total += sign * (sifted.kept[step] + (sifted.dropped[step] if with_dropped else 0))
    return total
