"""Checked steps. Those that name nothing but values keep their syntax node: see `PLAIN`."""

from collections.abc import Iterator
from typing import Literal, cast

from ...grammar import Span, lines, record
from ...grammar.expressions import Expr
from ...grammar.lines import Line
from .definitions import Action, Effect, Entry, Event, Kind, Modifier, Passage, Story, Table

PLAIN = (lines.Require, lines.Adjust, lines.Assign, lines.Say, lines.DiceShow, lines.Expect)


@record
class Length:
    """`amount` times a unit of so many `seconds`."""

    amount: Expr
    unit: str
    seconds: int


@record
class Narration(Line):
    passage: Passage


@record
class Asking(Line):
    entry: Entry


@record
class Let(Line):
    """Gives a local its value. One that is `reported` is a result of the action; one `measured`, of the scenario."""

    entry: Entry
    value: Expr
    use: Literal["named", "reported", "measured"] = "named"


@record
class Outcome:
    """The part of a roll's results that one band covers. Margins count up from 0 on both sides."""

    span: Span
    sort: Literal["success", "failure", "natural", "total"]
    low: int | None
    high: int | None
    steps: tuple[Line, ...]
    whole: bool = False


@record
class Rolling(Line):
    """`outcomes` has the naturals first, and covers every other result once. `shared` is the name modifiers reach."""

    total: Expr
    comparison: Literal["against", "over", "under", "at or under"] | None
    target: Expr | None
    entry: Entry | None
    shared: Entry | None
    opponent: Expr | None
    bonuses: tuple[Modifier, ...]
    outcomes: tuple[Outcome, ...]
    margin: Entry
    table: Table | None = None


@record
class Applying(Line):
    effect: Effect
    who: Expr
    length: Length | None
    until: Event | None


@record
class Ending(Line):
    effect: Effect
    who: Expr


@record
class Limit(Line):
    """`once per`."""

    action: str
    per: Length | Event | Entry
    gained: bool


@record
class Taking(Line):
    time: Length | Expr


@record
class Branch(Line):
    """The last case has no condition if it is `otherwise`."""

    cases: tuple[tuple[Expr | None, tuple[Line, ...]], ...]


@record
class Loop(Line):
    entry: Entry
    group: Expr


@record
class Repeating(Line):
    times: Expr | None
    until: Expr | None
    counter: Entry | None


@record
class Call(Line):
    """With a `selector`, the one of `actions` that it names."""

    mode: Literal["do", "try", "refuse"]
    actions: tuple[Action, ...]
    selector: Expr | None
    who: Expr
    settings: tuple[tuple[Entry, Expr], ...]
    results: tuple[Entry, ...]


@record
class Telling(Line):
    mode: Literal["do", "try", "refuse"]
    event: Event
    who: Expr | None


@record
class Varying(Line):
    entry: Entry
    values: tuple[int | bool | str, ...]


@record
class Creating(Line):
    """With a `selector`, the kind is the one that it names."""

    selector: Expr | None
    entry: Entry
    count: Expr | None
    kind: Kind
    settings: tuple[tuple[Entry, Expr], ...]


@record
class Waiting(Line):
    length: Length


def blocks(step: Line) -> list[tuple[Line, ...]]:
    """The runs of steps directly inside one."""
    if isinstance(step, Branch):
        return [steps for _, steps in step.cases]
    if isinstance(step, Rolling):
        return list(dict.fromkeys(outcome.steps for outcome in step.outcomes))
    return [step.body]


def all_steps(steps: tuple[Line, ...]) -> Iterator[Line]:
    for step in steps:
        yield step
        for block in blocks(step):
            yield from all_steps(block)


def reachable_steps(steps: tuple[Line, ...]) -> Iterator[Line]:
    """Also those of every action and handler that they lead to."""
    seen: set[object] = set()

    def visit(block: tuple[Line, ...]) -> Iterator[Line]:
        for step in all_steps(block):
            yield step
            led_to = step.event.handlers if isinstance(step, Telling) else []
            if isinstance(step, Call):
                led_to = [version for action in step.actions for version in _versions(action)]
            for callee in led_to:
                if callee not in seen:
                    seen.add(callee)
                    yield from visit(callee.steps)

    return visit(steps)


def _versions(action: Action) -> list[Action]:
    kinds = action.kind.ruleset.kinds.values()
    return [kind.actions[action.key] for kind in kinds if kind.is_a(action.kind)]


def adjustable(scenario: Story) -> dict[str, Entry]:
    """The values of a scenario that can be given from outside it."""
    named = (
        step for step in scenario.steps if isinstance(step, Varying) or (isinstance(step, Let) and step.use == "named")
    )
    return {step.entry.key: step.entry for step in named}


def asks_in(steps: tuple[Line, ...]) -> dict[str, Entry]:
    """What the table may be asked, directly or by what the steps lead to, leaving out what `with` answers."""
    reached = list(reachable_steps(steps))
    answered: dict[Entry, bool] = {}
    for call in (step for step in reached if isinstance(step, Call)):
        given = {entry.key for entry, _ in call.settings}
        for version in (version for action in call.actions for version in _versions(action)):
            for entry in version.settable.values():
                answered[entry] = answered.get(entry, True) and entry.key in given
    asks: dict[str, Entry] = {}
    for step in reached:
        if isinstance(step, Asking) and not answered.get(step.entry):
            asks.setdefault(step.entry.key, step.entry)
    return asks


def expressions_of(step: Line) -> list[Expr]:
    """Every expression that a step itself works out, leaving aside those of the steps inside it."""
    found: list[Expr] = []
    pending: list[object] = [part for name, part in vars(step).items() if name not in ("span", "body", "worded")]
    while pending:
        match part := pending.pop():
            case Expr():
                found.append(part)
            case Length():
                found.append(part.amount)
            case Modifier():
                pending += [part.amount, part.condition]
            case tuple():
                pending += cast("tuple[object, ...]", part)
            case _:
                pass
    if isinstance(step, Asking):
        found += [part for part in (step.entry.value, step.entry.low, step.entry.high) if part]
    return found
