"""How much work an answer may take. Work is counted, not timed, so that every machine gives the same answer.

A unit of work is about a microsecond on an ordinary computer.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from typing import NoReturn, TypedDict, TypeVar

from ...grammar import RetinueError, error

WORK_IN_A_SECOND = 1_000_000
# What one step of compiled rules counts as.
STEP = 1.0
# To plan and compile one.
WORK_FOR_A_PRIMITIVE = 15
_EXACT_FOR_ONE = 1_800_000
_EXACT_FOR_ALL = 4_000_000
_SIMULATION_FOR_ALL = 4_000_000
# Every case may take this much, so that a long sweep of easy cases is exact to its end.
_EXACT_AT_LEAST = 1_500
_MOST_OVERDRAWN = 600_000
_MOST_SET_ASIDE = 0.85
_WORK_BETWEEN_REPORTS = 50_000
_MOST_BYTES = 400_000_000

Side = TypeVar("Side")
Found = TypeVar("Found")
Progress = Callable[[float], None]


class TooLarge(Exception):
    """The exact answer would take too much work or memory."""


class TooMuchWork(RetinueError):
    """There is no exact answer, and not even an estimate can be made."""


class Budget:
    """For the exact answer to one question. It `has_run_out` if more work might have found that."""

    def __init__(self, work: float, whole: "Budget | None" = None) -> None:
        self.left = work
        self.has_run_out = False
        self._whole = whole or self
        self._bytes_kept = 0.0
        # It stops to tell its progress when it has so little left.
        self._next_stop = 0.0
        self._tell: Callable[[float], None] | None = None

    def tell_progress(self, tell: Callable[[float], None]) -> None:
        """`tell` is given the work that is left, every so often."""
        self._tell = tell
        self._next_stop = max(0, self.left - _WORK_BETWEEN_REPORTS)

    def spend(self, work: float) -> None:
        """Where it can be, work is counted before it is done. What is too much is then refused at once."""
        if self.left - work < self._next_stop:
            if work > self.left:
                self.run_out()
            if self._tell:
                self._tell(self.left)
                self._next_stop = max(0, self.left - work - _WORK_BETWEEN_REPORTS)
        self.left -= work

    def run_out(self) -> NoReturn:
        self.has_run_out = self._whole.has_run_out = True
        raise TooLarge

    @contextmanager
    def part(self, work: float) -> Generator["Budget"]:
        """Lends some of what is left, and takes back what was not used."""
        lent = Budget(work, self)
        if tell := self._tell:
            lent.tell_progress(lambda left: tell(self.left - work + left))
        try:
            yield lent
        finally:
            self.left -= work - lent.left

    def keep(self, size: float) -> None:
        """Counts bytes that are held until the end."""
        self._bytes_kept += size
        self.hold(0)

    def hold(self, size: float) -> None:
        """Checks that there is room for so many more bytes, for a while."""
        if self._bytes_kept + 3 * size > _MOST_BYTES:
            raise TooLarge


class Allowance:
    """The work that questions share: the cases of a sweep, both sides of a comparison, or a handout's charts."""

    def __init__(self) -> None:
        self.exact: float = _EXACT_FOR_ALL
        self.simulation: float = _SIMULATION_FOR_ALL

    def set_aside(self, work: float) -> bool:
        """Takes some work out of both kinds alike. False if that would leave too little for any answers."""
        whole = self.exact + self.simulation
        if work > _MOST_SET_ASIDE * whole:
            return False
        self.exact -= work * self.exact / whole
        self.simulation -= work * self.simulation / whole
        return True

    @contextmanager
    def part(self, sharers: int) -> Generator["Allowance"]:
        """Lends one of so many equal parts of what is left, and takes back what was not used."""
        lent = Allowance()
        # Once it is overdrawn, every part is.
        exact = lent.exact = min(self.exact, self.exact / sharers)
        simulation = lent.simulation = self.simulation / sharers
        try:
            yield lent
        finally:
            self.exact -= exact - lent.exact
            self.simulation -= simulation - lent.simulation


class Options(TypedDict, total=False):
    """`depth`: further rolls allowed to an exploding die. `trials`: simulate so many times, and do not try for exact
    odds. `exact`: never simulate, however long exact odds take. `seed`: makes a simulation repeat. `seconds`: about how
    long to try for exact odds, which is counted as work. `weighing` and `progress`: told how far exact odds and a
    simulation have got, from 0 to 1. `allowance`: work shared with other questions.
    """

    depth: int | None
    trials: int | None
    exact: bool
    seed: int | None
    seconds: float | None
    weighing: Progress | None
    progress: Progress | None
    allowance: Allowance | None


def allowance_for(options: Options) -> Allowance:
    depth, trials = options.get("depth"), options.get("trials")
    if (depth is not None and not 0 <= depth <= 1000) or (trials is not None and trials < 1):
        raise error("The depth must be from 0 to 1,000, and there must be at least one trial.")
    if trials and options.get("exact"):
        raise error("Odds cannot be both exact and from trials.")
    if shared := options.get("allowance"):
        return shared
    allowance = Allowance()
    allowance.exact = max(allowance.exact, (options.get("seconds") or 0) * WORK_IN_A_SECOND)
    return allowance


def side_by_side(sides: Sequence[Side], ask: Callable[[Side, Options], Found], options: Options) -> list[Found]:
    """Asks about each side of a comparison, with no more work for all of them than one alone may take."""
    allowance = allowance_for(options)
    found: list[Found] = []
    for place, side in enumerate(sides):
        with allowance.part(len(sides) - place) as part:
            found.append(ask(side, options | {"allowance": part}))
    return found


def work_for_one(options: Options, allowance: Allowance) -> float:
    seconds = options.get("seconds")
    wanted = seconds * WORK_IN_A_SECOND if seconds else _EXACT_FOR_ONE
    if options.get("exact"):
        return wanted
    if allowance.exact < -_MOST_OVERDRAWN:
        return 0
    return min(wanted, max(allowance.exact, _EXACT_AT_LEAST))


def multiplying(bits: float, other_bits: float) -> float:
    """The work of multiplying two integers of so many bits."""
    if bits > other_bits:
        bits, other_bits = other_bits, bits
    return 0.00015 * other_bits * (bits / 8 if bits > 8 else 1) ** 0.585


def dividing(bits: float) -> float:
    """The work of finding a common factor of two integers of so many bits, or of dividing by one."""
    return 0.1 + bits / 300 + (bits / 800) ** 2
