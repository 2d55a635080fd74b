"""The state that rules are played against, and all that compiled code calls on.

Compiled code goes through `read` and `write` for every value of the game. So a transaction can be taken back, and the
odds can stand a world of their own in place of this one.
"""

from collections.abc import Callable, Iterator, Sized
from itertools import chain
from typing import NamedTuple, NoReturn, TypeVar

from ...grammar import Diagnostic, RetinueError, Span, limits
from ..core.data import ABSENT, Cast, Inspected, Member, Turns
from ..core.notes import Forced, Objection, Record, TryRefused
from ..core.primitives import CAST, CLOCK, THE_GAME, TRYING, TURNS, Value
from ..dice import DiceSource, Pool, Rolled, TypedDice
from ..model import Bag, Kind, Rules
from ..model import nodes as m

Store = dict[str, Value]
Items = TypeVar("Items", bound=Sized)
# So many items of a list, or characters of a text, count as one step.
_SCANNED_IN_A_STEP = 8
_SORTED_IN_A_STEP = 4
_NO_DICE = TypedDice(())


class TooLong(RetinueError):
    """The limit on steps was reached."""


class Refusal(RetinueError):
    """The rules do not allow it. It can be put into words only until the changes are taken back."""

    def __init__(self, objection: Objection) -> None:
        super().__init__(Diagnostic("This was refused.", objection.step.span))
        self.objection = objection


class StepFailed(RetinueError):
    """A step of an example or a scenario went wrong."""

    def __init__(self, cause: RetinueError, span: Span) -> None:
        super().__init__(*(each._replace(span=each.span or span) for each in cause.diagnostics))
        self.cause = cause
        self.span = span


class Referee:
    """The table: it answers asks, overrules rolls and hears what happens. This one does none of those."""

    forces = False

    def answer(self, ask: m.Entry) -> Value:
        return ABSENT

    def announced_total(self, roll: m.Roll) -> int | None:
        return None

    def bonus(self, roll: m.Roll) -> int:
        return 0

    def show_dice(self, step: m.DiceShow) -> None:
        pass

    def note(self, record: Record) -> None:
        pass


class Written(NamedTuple):
    member: Member | None
    store: Store
    key: str
    value: Value


# A Written with the value that was there before. It is a plain tuple, as that is far quicker to make.
Journalled = tuple[Member | None, Store, str, Value]


def _inspected(rolls: list[Rolled], total: int, each_die: bool) -> Inspected:
    natural = rolls[0].total if rolls else None
    if not each_die:
        return Inspected(total, natural, None)
    values = [rolled.values() for rolled in rolls]
    kept = sorted(chain.from_iterable(kept for kept, _ in values))
    dropped = sorted(chain.from_iterable(dropped for _, dropped in values))
    return Inspected(total, natural, tuple(kept), tuple(dropped))


class World:
    """`memo` holds what was worked out since the last change, and `rolled` every pool of the current transaction."""

    read: Callable[[Store, str, Value], Value] = staticmethod(dict[str, Value].get)
    dice: DiceSource = _NO_DICE
    referee = Referee()
    steps_left = limits.STEPS
    most_steps = limits.STEPS
    in_transaction = False

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.empty()

    def empty(self) -> None:
        """Makes it a new game, with nobody in it."""
        self.game: Store = {CLOCK.key: 0, CAST.key: Cast()}
        for ruleset in self.rules.rulesets:
            if ruleset.game:
                self.game[THE_GAME + ruleset.title] = Member(ruleset.game.name, ruleset.game, THE_GAME)
        self.results: Store = {}
        self.scratch: Store = {}
        self.memo: dict[object, Value] = {}
        self.journal: list[Journalled] = []
        self.rolled: list[Rolled] = []

    @property
    def members(self) -> Cast:
        return self.read(self.game, CAST.key, None)

    @property
    def wholes(self) -> list[Member]:
        """For each ruleset that has values of the whole game, the member that holds them. It is not in the cast."""
        return [self.game[THE_GAME + ruleset.title] for ruleset in self.rules.rulesets if ruleset.game]

    @property
    def turns(self) -> Turns | None:
        return self.read(self.game, TURNS.key, None)

    @property
    def clock(self) -> int:
        return self.read(self.game, CLOCK.key, 0)

    @clock.setter
    def clock(self, seconds: int) -> None:
        self.game[CLOCK.key] = seconds

    def __iter__(self) -> Iterator[Member]:
        return iter(self.members.values())

    # Changes

    def write(self, member: Member | None, store: Store, key: str, value: Value) -> None:
        old = store.get(key, ABSENT)
        if old is value or (old == value and type(old) is type(value)):
            return
        self.journal.append((member, store, key, old))
        if value is ABSENT:
            del store[key]
        else:
            store[key] = value
        self.memo = {}

    def create(self, name: str, kind: Kind, origin: str) -> Member:
        return Member(name, kind, origin)

    def net_changes(self) -> list[Written]:
        """What differs from how it was when the journal began, each with its new value."""
        first: dict[tuple[int, str], Journalled] = {}
        for member, store, key, old in self.journal:
            first.setdefault((id(store), key), (member, store, key, old))
        changes: list[Written] = []
        for member, store, key, old in first.values():
            if (new := store.get(key, ABSENT)) != old:
                changes.append(Written(member, store, key, new))
        return changes

    def mark(self) -> int:
        """A point to `rewind` to."""
        return len(self.journal)

    def rewind(self, mark: int = 0) -> list[Journalled]:
        """Takes back the changes since the mark. Returns what `restore` needs to make them again."""
        undone = self.journal[mark:]
        del self.journal[mark:]
        self.restore(undone)
        redo = self.journal[mark:]
        del self.journal[mark:]
        return redo

    def restore(self, changes: list[Journalled]) -> None:
        for member, store, key, value in reversed(changes):
            self.write(member, store, key, value)

    # Dice

    def roll(self, pool: Pool, span: Span) -> int:
        rolled = self.dice.roll(pool, span)
        self.rolled.append(rolled)
        self.steps_left -= len(rolled.faces)
        if self.steps_left < 0:
            self.stop(span)
        return rolled.total

    def inspect(self, start: int, total: int, each_die: bool) -> Inspected:
        """`start` is how many pools had been rolled before the total was worked out."""
        found = _inspected(self.rolled[start:], total, each_die)
        self.spend((len(found.dice or ()) + len(found.dropped)) // _SORTED_IN_A_STEP)
        return found

    # The table

    def noted(self, start: int, value: Value, record: Callable[..., Record], *details: Value) -> Value:
        self.referee.note(record(value, self.rolled[start:], *details))
        return value

    def refuse(self, objection: Objection) -> None:
        if not self.referee.forces or self.read(self.scratch, TRYING.key, False):
            raise Refusal(objection)
        self.referee.note(Forced(objection))

    def recover(self, mistake: RetinueError, span: Span | None, mark: int | None) -> None:
        """Deals with what stopped an attempt. With a mark it may be refused, and with a span it is blamed."""
        if mark is None or not isinstance(mistake, Refusal):
            raise StepFailed(mistake, span) if span else mistake from None
        self.referee.note(TryRefused(mistake.objection))
        self.rewind(mark)

    # The limit on steps

    def spend(self, steps: int, span: Span | None = None) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            self.stop(span)

    def spend_on_each(self, items: Items, steps: int, span: Span | None) -> Items:
        self.spend(steps * len(items), span)
        return items

    def scan(self, value: Value) -> Value:
        if type(value) in (tuple, str, Cast, Bag):
            self.spend(len(value) // _SCANNED_IN_A_STEP)
        elif type(value) is Inspected:
            self.spend((len(value.dice or ()) + len(value.dropped)) // _SCANNED_IN_A_STEP)
        elif type(value) is Turns:
            self.spend(len(value.order) // _SCANNED_IN_A_STEP)
        return value

    def stop(self, span: Span | None) -> NoReturn:
        raise TooLong(Diagnostic(f"This takes more than {self.most_steps:,} steps, so it was stopped.", span))
