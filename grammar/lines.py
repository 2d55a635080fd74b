"""Syntax nodes for the lines of a rule file. A line's `body` is what is indented under it."""

from dataclasses import KW_ONLY
from typing import Literal

from .expressions import Expr, Name, Template
from .records import record
from .source import Span


@record
class Line:
    span: Span
    _: KW_ONLY
    body: "tuple[Line, ...]" = ()
    quiet: bool = False
    worded: Template | None = None


@record
class Duration:
    span: Span
    amount: Expr
    unit: str


@record
class Range:
    """An end that is None is open."""

    span: Span
    low: Expr | None
    high: Expr | None


@record
class TypeName:
    span: Span
    sort: Literal["number", "flag", "text", "dice", "pool", "list", "choice", "named"]
    names: tuple[Name, ...] = ()
    low: Expr | None = None
    high: Expr | None = None
    optional: bool = False


@record
class Parameter:
    name: Name
    type: TypeName | None


@record
class Header(Line):
    word: Literal["ruleset", "extends", "include", "section"]
    name: Name


@record
class Prose(Line):
    text: Template


@record
class Note(Line):
    sort: Literal["paragraph", "ruling", "gm note", "credit", "licence"]
    name: Name | None


@record
class Detail(Line):
    word: Literal["singular", "short for", "means", "worded", "signed", "ours"]
    texts: tuple[Template, ...] = ()


@record
class UnitLength(Line):
    unit: str
    length: Duration


@record
class Definition(Line):
    """A line that gives something a name."""

    name: Name


@record
class Scale(Definition):
    values: tuple[Name, ...]


@record
class BonusType(Definition):
    pass


@record
class Event(Definition):
    every: Duration | None
    passes: Duration | None


@record
class Kind(Definition):
    parent: Name | None
    reopens: bool = False


@record
class Field(Definition):
    type: TypeName
    default: Expr | None
    owner: Name | None = None


@record
class Value(Definition):
    """`value` is None until the cases under the line are read."""

    parameters: tuple[Parameter, ...]
    value: Expr | None
    dice: bool = False
    owner: Name | None = None


@record
class Table(Definition):
    by: Expr | None


@record
class Columns(Line):
    names: tuple[Name, ...]


@record
class Row(Line):
    """A cell that is None is blank."""

    key: Range
    cells: tuple[Expr | None, ...]


@record
class Preset(Definition):
    kind: Name | None


@record
class Setting(Definition):
    value: Expr


@record
class Effect(Definition):
    kind: Name | None


@record
class Action(Definition):
    kind: Name | None
    parent: Name | None
    public: bool


@record
class Handler(Line):
    event: Name
    kind: Name


@record
class Story(Definition):
    sort: Literal["example", "scenario"]


@record
class Modifier(Line):
    """With no targets, a bonus to the roll that it stands in."""

    amount: Expr
    targets: tuple[Expr, ...]
    type: Name | None
    condition: Expr | None


@record
class Require(Line):
    """A `mild` one is written `warn`, and its condition is the opposite of what it warns of."""

    condition: Expr
    message: Template | None
    mild: bool = False


@record
class Ask(Definition):
    type: TypeName | None
    default: Expr | None


@record
class Adjust(Line):
    """An amount of None is `all`."""

    verb: Literal["gain", "lose", "spend", "add", "drop"]
    amount: Expr | None
    places: tuple[Expr, ...]


@record
class Assign(Line):
    """A value of None is `clear`."""

    place: Expr
    value: Expr | None


@record
class Roll(Line):
    total: Expr | None
    comparison: Literal["against", "over", "under", "at or under"] | None
    target: Expr | None
    name: Name | None
    opponent: Expr | None
    table: Name | None = None


@record
class Band(Line):
    sort: Literal["success", "failure", "natural", "total"]
    range: Range | None


@record
class Apply(Line):
    effect: Name
    who: Expr | None
    duration: Duration | None
    until: Name | None


@record
class End(Line):
    effect: Name
    who: Expr | None


@record
class Once(Line):
    per: Duration | Name
    gained: bool = False


@record
class Takes(Line):
    time: Duration | Template


@record
class If(Line):
    """`continues` marks `otherwise`, which has no condition, and `otherwise if`."""

    condition: Expr | None
    continues: bool = False


@record
class ForEach(Definition):
    group: Expr


@record
class Repeat(Line):
    times: Expr | None
    until: Expr | None
    name: Name | None


@record
class Do(Line):
    mode: Literal["do", "try", "refuse"]
    action: Name
    who: Expr | None
    settings: tuple[Setting, ...]


@record
class Report(Definition):
    value: Expr | None


@record
class Say(Line):
    """With no text, `nothing happens`."""

    text: Template | None


@record
class Given(Definition):
    count: Expr | None
    kind: Name
    settings: tuple[Setting, ...]


@record
class DiceShow(Line):
    faces: tuple[int, ...]


@record
class Expect(Line):
    condition: Expr


@record
class Wait(Line):
    duration: Duration


@record
class Measure(Definition):
    value: Expr


@record
class Vary(Definition):
    values: tuple[Expr, ...]


@record
class Chart(Definition):
    """Prints the odds of the scenario that it names."""

    settings: tuple[Setting, ...]


@record
class Reference(Line):
    """A bare name after `remove`."""

    name: Name
    owner: Name | None = None


@record
class Edit(Line):
    """The edits of a `change` are the body of its `line`."""

    verb: Literal["replace", "remove", "change"]
    line: Line
