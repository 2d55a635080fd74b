"""The things that a ruleset defines. Dictionaries of them are keyed by folded name."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ...grammar import Diagnostic, Span, fold, record
from ...grammar.expressions import Expr, Template
from ...grammar.lines import Line, Require

if TYPE_CHECKING:
    from .ruleset import Ruleset


class Type(NamedTuple):
    sort: Literal["number", "fraction", "flag", "text", "choice", "member", "list", "row", "nobody"]
    kind: "Kind | None" = None
    scale: "Scale | None" = None
    optional: bool = False


NUMBER, FRACTION, FLAG, TEXT = Type("number"), Type("fraction"), Type("flag"), Type("text")
NOBODY = Type("nobody", optional=True)


@record
class Passage:
    sort: Literal["paragraph", "ruling", "gm note", "credit", "licence"]
    title: str
    text: Template


@record
class Definition:
    """`code` is what the interpreter compiled it to, on first use."""

    name: str
    span: Span
    _: KW_ONLY
    passages: list[Passage] = field(default_factory=list[Passage])
    singular: str = ""
    long_name: str = ""
    means: tuple[Template, ...] = ()
    signed: bool = False
    ours: bool = False
    quiet: bool = False
    worded: Template | None = None
    code: Any = None

    @cached_property
    def key(self) -> str:
        return fold(self.name)


@record
class Scale(Definition):
    values: tuple[str, ...]

    @cached_property
    def spellings(self) -> dict[str, str]:
        return {fold(value): value for value in self.values}

    @cached_property
    def ranks(self) -> dict[str, int]:
        return {value: rank for rank, value in enumerate(self.values)}


@record
class Entry(Definition):
    """A named value: of a kind (its `owner`), of the whole ruleset, or of one action.

    `value` is the formula or the default, and a pool's cap is `high`. One that `replaces` an entry of a parent kind
    stands in for it. A `constant` depends on nothing in the game, and a `proper` name takes no "the".
    """

    sort: Literal["field", "pool", "derived", "ask", "local"]
    type: Type = NUMBER
    owner: "Kind | None" = None
    dice: bool = False
    value: Expr | None = None
    low: Expr | None = None
    high: Expr | None = None
    parameters: "tuple[Entry, ...]" = ()
    replaces: "Entry | None" = None
    constant: bool = False
    proper: bool = False

    @property
    def root(self) -> "Entry":
        return self.replaces.root if self.replaces else self

    @property
    def stored(self) -> bool:
        return self.sort in ("field", "pool")

    @property
    def required(self) -> bool:
        """Whether somebody has to give it a value."""
        starts_empty = self.sort == "field" and self.type.sort == "list"
        return self.sort in ("field", "ask") and not (self.value or self.type.optional or starts_empty)


@record
class TableRow:
    """The ends are numbers, or ranks on the table's scale. None is an open end, or a blank cell."""

    span: Span
    low: int | None
    high: int | None
    cells: tuple[Expr | None, ...]


@record
class Table(Definition):
    """`columns` is empty if its one column has no name. A table with `dice` can be rolled on."""

    heading: str = ""
    dice: Expr | None = None
    key_type: Type = NUMBER
    columns: tuple[str, ...] = ()
    types: tuple[Type, ...] = ()
    rows: tuple[TableRow, ...] = ()
    random: bool = False
    constant: bool = False


@record
class Modifier:
    """A bonus or penalty that a member of kind `holder` has, while under `effect` if there is one.

    It reaches the holder, or the members that `through` gives. A bonus written inside a roll has no `reaches`.
    """

    span: Span
    amount: Expr
    condition: Expr | None
    type: str
    holder: "Kind | None"
    effect: "Effect | None" = None
    reaches: "tuple[tuple[Expr | None, Definition], ...]" = ()
    quiet: bool = False
    worded: Template | None = None
    code: Any = None


@record
class Effect(Definition):
    kind: "Kind"
    modifiers: list[Modifier] = field(default_factory=list[Modifier])


@record
class Action(Definition):
    """An action, or if not `public` a procedure. `settable` holds what `do ... with` may give a value."""

    kind: "Kind"
    public: bool
    parent: str = ""
    steps: tuple[Line, ...] = ()
    settable: dict[str, Entry] = field(default_factory=dict[str, Entry])
    reports: dict[str, Entry] = field(default_factory=dict[str, Entry])
    replaces: "Action | None" = None

    @property
    def root(self) -> "Action":
        return self.replaces.root if self.replaces else self


@record
class Handler(Definition):
    """Named after its event. Handlers run in the order of their `stage`."""

    kind: "Kind"
    stage: tuple[int, int]
    steps: tuple[Line, ...] = ()
    replaces: bool = False


@record
class Event(Definition):
    """`every` and `passes` are in seconds, and 0 if it does not."""

    every: int = 0
    passes: int = 0
    handlers: list[Handler] = field(default_factory=list[Handler])


@record
class Story(Definition):
    """`problem` says why one that comes from a parent does not fit these rules."""

    sort: Literal["example", "scenario"]
    steps: tuple[Line, ...] = ()
    problem: Diagnostic | None = None


@record
class Chart(Definition):
    """Where a scenario's odds are printed. `pinned` fixes some of the values that it varies."""

    scenario: Story
    pinned: dict[str, object]
    inherited: bool


@record
class Kind(Definition):
    """Holds what it inherits too. A `preset` is a kind that only sets defaults.

    `modifiers` holds those that can reach a member of it, by the entry's root or the named roll.
    """

    ruleset: "Ruleset"
    parent: "Kind | None" = None
    preset: bool = False
    entries: dict[str, Entry] = field(default_factory=dict[str, Entry])
    effects: dict[str, Effect] = field(default_factory=dict[str, Effect])
    actions: dict[str, Action] = field(default_factory=dict[str, Action])
    handlers: dict[str, list[Handler]] = field(default_factory=dict[str, list[Handler]])
    requires: list[Require] = field(default_factory=list[Require])
    modifiers: dict[Definition, list[tuple[Modifier, Expr | None]]] = field(
        default_factory=dict[Definition, list[tuple[Modifier, Expr | None]]]
    )
    pools: tuple[Entry, ...] = ()

    def lineage(self) -> "Iterator[Kind]":
        kind = self
        while kind:
            yield kind
            kind = kind.parent

    def is_a(self, other: "Kind | None") -> bool:
        return self is other or (self.parent is not None and self.parent.is_a(other))

    @property
    def base(self) -> "Kind":
        """The kind that a preset is of; any other kind itself."""
        return self.parent.base if self.preset and self.parent else self
