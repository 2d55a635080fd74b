"""One transaction: where its answers come from, what the GM overrules, and what it notes down."""

from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager
from typing import Any, NamedTuple

from ...grammar import Diagnostic, RetinueError, Span, error, limits
from ..dice import DiceSource
from ..model import Entry
from .reasons import Reason
from .trace import Heading, Note, Remark
from .values import settle
from .world import ABSENT, Frame, World

# Gives the table's answer to an ask, or ABSENT.
Answers = Callable[[Entry, Frame], Any]


class Refused(RetinueError):
    """The rules do not allow it. Nothing has changed."""

    def __init__(self, message: str, rule: Span, reasons: Iterable[Reason] = ()) -> None:
        self.message = "\n".join([message, *(line for reason in reasons for line in reason.lines("  "))])
        self.rule = rule
        super().__init__(Diagnostic(self.message, rule))

    def __str__(self) -> str:
        return f"Refused: {self.message}"


class NeedsAnswer(RetinueError):
    """An ask has no default, and nobody answered it."""

    def __init__(self, ask: Entry, action: str) -> None:
        hint = f'Give it as "{ask.name}=...".' if " " in ask.name else f"Give it as {ask.name}=..."
        super().__init__(Diagnostic(f'{action} asks for "{ask.name}".', None, hint))
        self.ask = ask


class Bonus(NamedTuple):
    amount: int
    reason: str


class Play:
    """With no `trace`, nothing is put into words."""

    def __init__(self, answers: Answers = lambda _ask, _frame: ABSENT, *, trace: bool = False) -> None:
        self.answers = answers
        self.trace: list[tuple[int, Note]] | None = [] if trace else None
        self.depth = 0
        self.doing = ""
        self.results: dict[str, Any] = {}
        self.warnings: list[str] = []
        self.force = False
        self.bonuses: list[Bonus] = []
        self.totals: list[int] = []
        # The roll that the GM's bonuses and announced totals are for, once it has been made.
        self.main_roll: object = None
        self.main_needs_bands = True

    def note(self, note: Note) -> None:
        if self.trace is not None:
            self.trace.append((self.depth, note))

    @contextmanager
    def under(self, heading: str, always: bool = True) -> Generator[None]:
        """Nest notes under a heading, which unless `always` is dropped if nothing comes under it."""
        self.note(Heading(heading))
        start = len(self.trace or ())
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1
        if not always and self.trace and len(self.trace) == start:
            self.trace.pop()

    def refuse(self, span: Span, why: Callable[[], tuple[str, list[Reason]]]) -> None:
        """Raise Refused, unless the GM forces past it."""
        message, reasons = why() if self.trace is not None else ("", [])
        if span.source.variant:
            message += f" [{span.source.variant}]"
        if not self.force:
            raise Refused(message, span, reasons)
        self.note(Remark(f"Forced by the GM: {message}"))


@contextmanager
def transaction(world: World, play: Play, dice: DiceSource) -> Generator[None]:
    """Make all of the changes, then trim the pools; or on any error make none. The journal holds them afterwards."""
    world.play, world.dice = play, dice
    world.journal, world.rolled, world.steps_left = [], [], limits.STEPS
    try:
        yield
        settle(world)
    except RecursionError:
        world.rewind()
        raise error("These rules are nested too deeply to run.") from None
    except BaseException:
        world.rewind()
        raise
