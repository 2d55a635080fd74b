"""The checked form of a ruleset: its definitions, formulas and steps.

They refer to one another, so they share a file. Analysis fills in the definitions; formulas and steps are frozen.
`Formula` and `Step` are closed unions. Each pass over them is a `match` that ends in `assert_never`, so Pyright names
every pass that a new construct must reach. Dictionaries of definitions are keyed by folded name.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, field
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple

from ...grammar import Diagnostic, Span, fold, node, record
from .quantities import Unit

STANDARD_UNITS = {"second": 1, "round": 6, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}

# A number, yes or no, a name from a scale, a text, or nobody.
Scalar = int | Fraction | bool | str | None
Comparison = Literal["against", "over", "under", "at or under"]
# Whether a rule needs an action to be allowed, lets it be refused, or needs it to be.
Mode = Literal["do", "try", "refuse"]
# For each comparison: which way is better, and whether a tie succeeds.
COMPARISONS: dict[Comparison, tuple[int, bool]] = {
    "against": (1, True),
    "over": (1, False),
    "at or under": (-1, True),
    "under": (-1, False),
}


class Type(NamedTuple):
    """A list holds members of a `kind`, names on a `scale`, or rows rolled on a `table`. If it `repeats`, it counts
    duplicates: it is a bag, or a list of rows. A number with `units` is a Quantity.
    """

    sort: Literal["number", "fraction", "flag", "text", "choice", "member", "list", "row", "nobody"]
    kind: Kind | None = None
    scale: Scale | None = None
    optional: bool = False
    table: Table | None = None
    units: Units | None = None
    repeats: bool = False


NUMBER = Type("number")
FRACTION = Type("fraction")
FLAG = Type("flag")
TEXT = Type("text")
NOBODY = Type("nobody", optional=True)


# Formulas


@node
class _Formula:
    span: Span


@node
class Constant(_Formula):
    value: Scalar


@node
class Actor(_Formula):
    """The member whose rule this is."""

    kind: Kind


@node
class TheGame(_Formula):
    """The owner of what `every game:` defines. It is a member of a kind of its own, but not one of the cast."""

    kind: Kind


@node
class Acting(_Formula):
    """The member of this kind whose turn it is, or nobody. If it is `sure`, there has to be one."""

    kind: Kind
    sure: bool = False


@node
class Local(_Formula):
    """An ask, a parameter, a named value or roll, or the member that a list is being tested for."""

    entry: Entry


@node
class Read(_Formula):
    """A member's value, or with no owner the ruleset's."""

    owner: Formula | None
    entry: Entry
    arguments: tuple[Formula, ...] = ()


@node
class Cap(_Formula):
    pool: Read


@node
class Under(_Formula):
    """Whether a member is under an effect, or under one that gives it."""

    owner: Formula
    effect: Effect


@node
class Everyone(_Formula):
    kind: Kind


@node
class OfKind(_Formula):
    subject: Formula
    kind: Kind


@node
class Group(_Formula):
    """One list, made of members, names, rows and other lists. With a `scale` it is a bag if it `repeats`, and
    otherwise it is every name on that scale.
    """

    members: tuple[Formula, ...]
    repeats: bool = False
    scale: Scale | None = None


@node
class Copies(_Formula):
    """`3 Torch`: a bag of so many of one name."""

    count: Formula
    item: Formula


@node
class Occurrences(_Formula):
    """`number of Torch in Pack`."""

    item: Formula
    group: Formula


@node
class Sorted(_Formula):
    """Ties keep their order. `key` is a number, worked out for each item in `slot`."""

    group: Formula
    key: Formula
    slot: str
    highest_first: bool


@node
class TableRolls(_Formula):
    """A list of rolled rows. With no `count` it is just one row, as in `a roll on Quirk` or `{Quirk}`."""

    table: Table
    count: Formula | None
    different: bool = False


@node
class Column(_Formula):
    """A cell of a row that has been rolled. The row is of this table, or of one with the same columns."""

    row: Formula
    table: Table
    column: int


@node
class Cell(_Formula):
    """With no column, the total of the row."""

    table: Table
    key: Formula
    column: int | None


@node
class Filled(_Formula):
    """Whether a cell is not blank. What it holds is not worked out."""

    cell: Cell | Column


@node
class Rank(_Formula):
    """A place on a scale, as a number."""

    value: Formula
    scale: Scale


@node
class Stepped(_Formula):
    """So many steps up a scale, or down it, stopping at its ends."""

    start: Formula
    steps: Formula
    scale: Scale


@node
class Picked(_Formula):
    """`chosen Skill`: the value that each of the selector's names stands for."""

    selector: Formula
    options: tuple[tuple[str, Formula], ...]


@node
class Unrolled(_Formula):
    """Dice handed on as they are, to be rolled at each use."""

    dice: Formula


@node
class Sum(_Formula):
    """Terms, each with its sign as 1 or -1."""

    terms: tuple[tuple[int, Formula], ...]


@node
class Arithmetic(_Formula):
    """`minimum` makes the left at least the right, and `maximum` at most."""

    operator: Literal["*", "/", "minimum", "maximum"]
    left: Formula
    right: Formula


@node
class Rounded(_Formula):
    """An amount in `units` is rounded to the smallest of them. To the nearest, a half goes up."""

    value: Formula
    direction: Literal["down", "up", "to nearest"]
    units: Units | None = None


@node
class Extreme(_Formula):
    """`highest of (A, B)`."""

    end: Literal["highest", "lowest"]
    values: tuple[Formula, ...]


@node
class Compare(_Formula):
    operator: Literal["is", "above", "below", "at least", "at most", "includes"]
    left: Formula
    right: Formula


@node
class Between(_Formula):
    value: Formula
    low: Formula
    high: Formula


@node
class State(_Formula):
    """For `succeeded` and `failed`, the subject is the Local of a named roll."""

    subject: Formula
    state: Literal["given", "empty", "succeeded", "failed"]


@node
class Not(_Formula):
    condition: Formula


@node
class Logic(_Formula):
    operator: Literal["and", "or"]
    operands: tuple[Formula, ...]


@node
class Conditional(_Formula):
    """With no `otherwise`, a number is 0."""

    value: Formula
    condition: Formula
    otherwise: Formula | None


@node
class Filter(_Formula):
    """`slot` is the key of the Local that stands for the member, the name or the row under test."""

    group: Formula
    condition: Formula
    slot: str


@node
class Aggregate(_Formula):
    """For `first`, `value` is how many. For `total`, `highest` and `lowest` it is worked out for each, in `slot`."""

    operator: Literal["number", "total", "highest", "lowest", "first", "random"]
    value: Formula | None
    group: Formula
    slot: str = ""


@node
class FaceTest:
    face: Formula
    side: Literal["or more", "or less", "all but"] | None


@node
class _Sifting(_Formula):
    """What is done to a pool of dice.

    A die is rerolled once, or `repeatedly`. It explodes on its top face unless `explode_on` says otherwise, and for as
    long as it can unless `explode_once`. If `dropping`, `keep` says which dice are left out instead.
    """

    _: KW_ONLY
    reroll: FaceTest | None = None
    repeatedly: bool = False
    explode: Literal["exploding", "compounding"] | None = None
    explode_on: FaceTest | None = None
    explode_once: bool = False
    treat: tuple[FaceTest, Formula] | None = None
    keep: tuple[Literal["highest", "lowest"], Formula] | None = None
    dropping: bool = False
    counting: FaceTest | None = None


@node
class Dice(_Sifting):
    """`faces` is the number of sides, or each face in turn. `d66` has 6 sides and 2 `digits`."""

    count: Formula
    faces: Formula | tuple[int, ...]
    digits: int = 1


@node
class Sifted(_Sifting):
    """The words for dice, after any other pool. Only dice that are yet to be rolled can be rerolled or explode."""

    pool: Formula


@node
class Unique(_Formula):
    """Plain dice, of which each that matches an earlier one is rerolled. With a `test`, only if its face passes that.

    Rerolling `repeatedly` stops once there is no other face left to show.
    """

    dice: Dice
    test: FaceTest | None
    repeatedly: bool


@node
class ScaleDie(_Formula):
    """Rolls the dice that a place on a scale of dice stands for."""

    choice: Formula
    scale: Scale


@node
class Mixed(_Formula):
    """`(d12, d10, 2d8)`: one pool. A part that is no pool, such as `d8 + 1`, is one die that shows its total."""

    parts: tuple[Formula, ...]


@node
class Totals(_Formula):
    """`6 rolls of 4d6kh3`: a pool whose dice are totals."""

    count: Formula
    each: Formula


@node
class Faces(_Formula):
    """The dice that a name was given, as a pool. Only those that were kept are in it."""

    roll: Local


@node
class Without(_Formula):
    """The dice that are left when each of the `others` cancels an equal one."""

    pool: Formula
    others: Formula


@node
class DieOf(_Formula):
    """`2nd highest die of Red` has the `place` 2. It is 0 if there is no such die."""

    pool: Formula
    end: Literal["highest", "lowest"]
    place: int


@node
class LargestSet(_Formula):
    """How many dice match, or `wants_face`, the highest face that so many show. Both are 0 if there are no dice."""

    pool: Formula
    wants_face: bool


@node
class Doubled(_Formula):
    """`twice the dice of Weapon`: each pool in it is rolled twice and added."""

    dice: Formula


@node
class Counted(_Formula):
    """How many of the dice that a name was given show a face, kept or not."""

    roll: Local
    test: FaceTest


@node
class Mention(_Formula):
    """A link to a term in prose."""

    target: Definition
    text: str


@node
class Template(_Formula):
    """Text with formulas between its pieces. Printed text may name anything, so analysis fills in its parts last."""

    parts: Sequence[str | Formula]


Formula = (
    Constant | Actor | Local | Read | Cap | Under | Everyone | OfKind | Group | Cell | Rank | Stepped | Picked
    | Unrolled | Sum | Arithmetic | Rounded | Compare | Between | State | Not | Logic | Conditional | Filter
    | Aggregate | Dice | Counted | Mention | Template | TheGame | Acting | Copies | Occurrences | Sorted | TableRolls
    | Column | Extreme | Sifted | ScaleDie | Mixed | Totals | Faces | Without | DieOf | LargestSet | Doubled
    | Filled | Unique
)  # fmt: skip

# The formulas whose value is the total of some dice, which other formulas can look at one by one.
Pool = Dice | Sifted | ScaleDie | Mixed | Totals | Faces | Without | Unique


# Steps

Settings = tuple[tuple["Entry", Formula], ...]


@node
class _Step:
    span: Span
    _: KW_ONLY
    quiet: bool = False
    worded: Template | None = None


@node
class Length:
    """`amount` times a unit of so many `seconds`."""

    amount: Formula
    unit: str
    seconds: int


@node
class Narration(_Step):
    passage: Passage


@node
class Ask(_Step):
    entry: Entry


@node
class Let(_Step):
    """Gives a local its value. One that is `reported` is a result of the action; one `measured`, of the scenario."""

    entry: Entry
    value: Formula
    use: Literal["named", "reported", "measured"] = "named"


@node
class Require(_Step):
    """A `mild` one is written `warn`, and its condition is the opposite of what it warns of."""

    condition: Formula
    message: Template | None
    mild: bool = False


@node
class Adjust(_Step):
    """An amount of None is `all`."""

    verb: Literal["gain", "lose", "spend", "add", "drop"]
    amount: Formula | None
    places: tuple[Read, ...]


@node
class Assign(_Step):
    """A value of None is `clear`."""

    place: Read
    value: Formula | None


@node
class Band:
    """The part of a roll's results that some steps cover. Margins count up from 0 on both sides.

    A `whole` one is every success, or every failure. A natural one may say whether the roll `succeeds`,
    whatever its total.
    """

    span: Span
    sort: Literal["success", "failure", "natural", "total"]
    low: int | None
    high: int | None
    steps: tuple[Step, ...]
    whole: bool = False
    succeeds: bool | None = None


@node
class Roll(_Step):
    """`bands` has the naturals first, and covers every other result once. `shared` is the name modifiers reach."""

    total: Formula
    comparison: Comparison | None
    target: Formula | None
    entry: Entry | None
    shared: Entry | None
    opponent: Formula | None
    bonuses: tuple[Modifier, ...]
    bands: tuple[Band, ...]
    margin: Entry
    table: Table | None = None


@node
class Apply(_Step):
    """It ends when `until_of` is told of the event, or if nobody is named, when its bearer is.

    To last until the end of a next turn, it first waits for the event that is `only_after`, which starts that turn.
    `settings` give the effect's own fields. The others go back to their defaults, and its source becomes the actor.
    """

    effect: Effect
    who: Formula
    length: Length | None
    until: Event | None
    until_of: Formula | None = None
    settings: Settings = ()
    only_after: Event | None = None


@node
class End(_Step):
    effect: Effect
    who: Formula


@node
class Once(_Step):
    """`once per`, in the action of that name."""

    action: str
    per: Length | Event | Entry
    gained: bool


@node
class Takes(_Step):
    time: Length | Formula


@node
class Say(_Step):
    """With no text, `nothing happens`."""

    text: Template | None


@node
class Branch(_Step):
    """The last case has no condition if it is `otherwise`."""

    cases: tuple[tuple[Formula | None, tuple[Step, ...]], ...]


@node
class ForEach(_Step):
    entry: Entry
    group: Formula
    body: tuple[Step, ...]


@node
class Repeat(_Step):
    """So many `times`, or `until` a condition holds."""

    times: Formula | None
    until: Formula | None
    counter: Entry | None
    body: tuple[Step, ...]


@node
class Call(_Step):
    """With a `selector`, the one of `actions` that it names."""

    mode: Mode
    actions: tuple[Action, ...]
    selector: Formula | None
    who: Formula
    settings: Settings
    results: tuple[Entry, ...]


@node
class Tell(_Step):
    """With nobody named, everyone is told. `settings` answer the event's asks."""

    mode: Mode
    event: Event
    who: Formula | None
    settings: Settings = ()


@node
class Create(_Step):
    """With a `count`, `entry` is a list, and the name and the settings are worked out afresh for each member.

    With no `name` they are named after their kind. A name that is taken gets a number.
    """

    kind: Kind
    count: Formula | None
    name: Formula | None
    entry: Entry | None
    settings: Settings


@node
class Retire(_Step):
    """`who` is a list, which may be empty."""

    who: Formula


@node
class Draw(_Step):
    """Takes from a list or a bag at random. With no `count` it takes one, and `entry` is that one and not a list."""

    count: Formula | None
    place: Read
    entry: Entry | None


@node
class NextTurn(_Step):
    order: TurnOrder


@node
class Vary(_Step):
    entry: Entry
    values: tuple[Scalar, ...]


@node
class Given(_Step):
    """Makes members. With a `selector`, their kind is the one that it names."""

    selector: Formula | None
    entry: Entry
    count: Formula | None
    kind: Kind
    settings: Settings


@node
class Wait(_Step):
    length: Length


@node
class DiceShow(_Step):
    faces: tuple[int, ...]


@node
class Expect(_Step):
    condition: Formula


Step = (
    Narration | Ask | Let | Require | Adjust | Assign | Roll | Apply | End | Once | Takes | Say | Branch | ForEach
    | Repeat | Call | Tell | Vary | Given | Wait | DiceShow | Expect | Create | Retire | Draw | NextTurn
)  # fmt: skip


# Definitions


@node
class Passage:
    sort: Literal["paragraph", "ruling", "gm note", "credit", "licence"]
    title: str
    text: Template


@record
class Definition:
    name: str
    span: Span
    _: KW_ONLY
    passages: list[Passage] = field(default_factory=lambda: [])
    singular: str = ""
    long_name: str = ""
    means: tuple[Template, ...] = ()
    signed: bool = False
    ours: bool = False
    quiet: bool = False
    worded: Template | None = None

    @cached_property
    def key(self) -> str:
        return fold(self.name)

    @property
    def root(self) -> Definition:
        """The first version of it, where sub-kinds can replace it."""
        return self


@record
class Units(Definition):
    """A type of amount, such as Money. `units` come largest first."""

    units: tuple[Unit, ...]


@record
class Scale(Definition):
    """In a scale of dice, each value has its `dice`. One that is the names of a table's rows has that `table`."""

    values: tuple[str, ...]
    dice: dict[str, Dice] = field(default_factory=lambda: {})
    table: Table | None = None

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

    A trait is a yes-or-no field, with what it does in `trait`. A value that is defined `within` a trait or an effect is
    one of the kind's, with a name such as "Frightened's Degree". While a member lacks the effect it is 0, no or empty.
    A local that `has_faces` was given dice, and some formula looks at them one by one.
    """

    sort: Literal["field", "pool", "derived", "ask", "local"]
    type: Type = NUMBER
    owner: Kind | None = None
    dice: bool = False
    value: Formula | None = None
    low: Formula | None = None
    high: Formula | None = None
    parameters: tuple[Entry, ...] = ()
    replaces: Entry | None = None
    constant: bool = False
    proper: bool = False
    trait: Effect | None = None
    within: Effect | None = None
    has_faces: bool = False
    # After `roll on Treasure as Haul`, Haul is the first cell, and this is a hidden local for the whole row.
    row: Entry | None = None

    @property
    def short_name(self) -> str:
        """What it is called inside its trait or effect."""
        return self.name.removeprefix(f"{self.within.name}'s ") if self.within else self.name

    @property
    def root(self) -> Entry:
        return self.replaces.root if self.replaces else self

    @property
    def stored(self) -> bool:
        return self.sort in ("field", "pool")

    @property
    def required(self) -> bool:
        """Whether somebody has to give it a value."""
        starts_empty = self.sort == "field" and self.type.sort == "list"
        return self.sort in ("field", "ask") and not (self.value or self.type.optional or starts_empty)


@node
class TableRow:
    """The ends are numbers, or ranks on the table's scale. None is an open end, or a blank cell."""

    span: Span
    low: int | None
    high: int | None
    cells: tuple[Formula | None, ...]


@record
class Table(Definition):
    """`columns` is empty if its one column has no name. A table with `dice` can be rolled on.

    If its rows are a list of equal chances, Retinue has `numbered` them, and given it its die. The cells of its
    `varying_columns` are not all the same in every game, and some of those of its `random_columns` roll dice.
    """

    heading: str = ""
    dice: Formula | None = None
    key_type: Type = NUMBER
    columns: tuple[str, ...] = ()
    types: tuple[Type, ...] = ()
    rows: tuple[TableRow, ...] = ()
    random_columns: frozenset[int] = frozenset()
    varying_columns: frozenset[int] = frozenset()
    numbered: bool = False
    # For each column, the pasted cell that made it text although others are numbers.
    odd_cells: tuple[Span | None, ...] = ()

    @property
    def random(self) -> bool:
        return bool(self.random_columns)

    @property
    def constant(self) -> bool:
        return not self.varying_columns


@record
class Modifier:
    """A bonus or penalty that a member of kind `holder` has, while under `effect` if there is one.

    Each of `reaches` is whom it reaches (None for the holder), and which of their values or rolls. A bonus written
    inside a roll has none.

    Most are added. One that `becomes` gives a value its `amount` after all additions, and in that formula the local
    `so_far` is the value until then. Advantage and disadvantage have no amount to speak of.
    """

    span: Span
    amount: Formula
    condition: Formula | None
    type: str
    holder: Kind | None
    effect: Effect | None = None
    reaches: tuple[tuple[Formula | None, Entry], ...] = ()
    quiet: bool = False
    worded: Template | None = None
    sort: Literal["add", "becomes", "advantage", "disadvantage"] = "add"
    so_far: Entry | None = None


@node
class Forbid:
    """It forbids `actions`, or if `all_but`, every other action but those of its own effect."""

    span: Span
    actions: tuple[Action, ...]
    all_but: bool
    condition: Formula | None
    quiet: bool = False
    worded: Template | None = None


@record
class Effect(Definition):
    """An effect, or if it has a `flag`, a trait. All that it holds counts only while a member has it.

    `fields` has its own values by their short names, and among them its `source`, if any rule asks who that is.
    `rules` are its actions, handlers and reactions. It is `given_by` each effect or trait that `gives` it.
    """

    kind: Kind
    modifiers: list[Modifier] = field(default_factory=lambda: [])
    flag: Entry | None = None
    fields: dict[str, Entry] = field(default_factory=lambda: {})
    source: Entry | None = None
    gives: list[Effect] = field(default_factory=lambda: [])
    given_by: list[Effect] = field(default_factory=lambda: [])
    forbids: list[Forbid] = field(default_factory=lambda: [])
    rules: list[Action | Handler | Reaction] = field(default_factory=lambda: [])


@record
class Action(Definition):
    """An action, or if not `public` a procedure. `settable` holds what `do ... with` may give a value."""

    kind: Kind
    public: bool
    parent: str = ""
    steps: tuple[Step, ...] = ()
    settable: dict[str, Entry] = field(default_factory=lambda: {})
    reports: dict[str, Entry] = field(default_factory=lambda: {})
    replaces: Action | None = None
    within: Effect | None = None

    @property
    def root(self) -> Action:
        return self.replaces.root if self.replaces else self


@record
class Handler(Definition):
    """Named after its event. Handlers run in the order of their `stage`.

    One that `recurs` can lead back to itself, and is then not started again for a member for whom it is running.
    """

    kind: Kind
    stage: tuple[int, int]
    steps: tuple[Step, ...] = ()
    within: Effect | None = None
    recurs: bool = False


@record
class Reaction(Definition):
    """Runs straight after a step that makes the `watched` condition hold, or makes that number fall or rise.

    `amount` names by how much. It is not started again for a member for whom it is running.
    """

    kind: Kind
    sort: Literal["holds", "falls", "rises"]
    watched: Formula
    amount: Entry | None = None
    steps: tuple[Step, ...] = ()
    within: Effect | None = None


@record
class TurnOrder(Definition):
    """Members of its kind take turns from the event that `opens` it until the one that `closes` it.

    The formulas are each member's own. The highest `rank` goes first, which is found once or `each_round`.
    """

    kind: Kind
    opens: Event | None = None
    closes: Event | None = None
    turn_starts: Event | None = None
    turn_ends: Event | None = None
    rank: Formula | None = None
    each_round: bool = False
    after: Formula | None = None
    skip: Formula | None = None


@record
class Event(Definition):
    """`every` and `passes` are in seconds, and 0 if it does not. Its handlers read its `asks` as locals.

    It is `watched` if some effect lasts until another member than its bearer is told of it.
    """

    every: int = 0
    passes: int = 0
    asks: dict[str, Entry] = field(default_factory=lambda: {})
    watched: bool = False
    opens: TurnOrder | None = None
    handlers: list[Handler] = field(default_factory=lambda: [])


@record
class Script(Definition):
    """An example or a scenario. `problem` says why one that comes from a parent does not fit these rules."""

    sort: Literal["example", "scenario"]
    steps: tuple[Step, ...] = ()
    problem: Diagnostic | None = None


@record
class Chart(Definition):
    """Where a scenario's odds are printed. `pinned` fixes some of the values that it varies."""

    scenario: Script
    pinned: dict[str, Scalar]
    inherited: bool


@record
class Kind(Definition):
    """Holds what it inherits too. A `preset` is a kind that only sets defaults.

    `modifiers` holds those that can reach a member of it, by the entry's root or the named roll. Each comes with whom
    it reaches, or None if that is its own holder. Each of `pools` comes after those that its cap rests on.

    Its traits are among its `entries`, not its `effects`. The kind that `is_game` holds what `every game:` defines.
    """

    ruleset: Ruleset
    parent: Kind | None = None
    preset: bool = False
    is_game: bool = False
    entries: dict[str, Entry] = field(default_factory=lambda: {})
    effects: dict[str, Effect] = field(default_factory=lambda: {})
    actions: dict[str, Action] = field(default_factory=lambda: {})
    handlers: dict[str, list[Handler]] = field(default_factory=lambda: {})
    requires: list[Require] = field(default_factory=lambda: [])
    modifiers: dict[Definition, list[tuple[Modifier, Formula | None]]] = field(default_factory=lambda: {})
    pools: tuple[Entry, ...] = ()

    def lineage(self) -> Iterator[Kind]:
        kind = self
        while kind:
            yield kind
            kind = kind.parent

    @property
    def traits(self) -> list[Effect]:
        return [entry.root.trait for entry in self.entries.values() if entry.root.trait]

    def is_a(self, other: Kind | None) -> bool:
        return self is other or (self.parent is not None and self.parent.is_a(other))

    @property
    def base(self) -> Kind:
        """The kind that a preset is of; any other kind itself."""
        return self.parent.base if self.preset and self.parent else self


Item = Definition | Passage | Modifier | Require
# What has steps, and is done by a member.
Rule = Action | Handler | Reaction


@record
class Section:
    """What is printed under one heading, in order, each with the kind that it belongs to."""

    title: str
    items: list[tuple[Item, Kind | None]] = field(default_factory=lambda: [])


@record
class Ruleset:
    """One ruleset with all its variants laid over it. `based_on` holds the titles of those under the topmost.

    `needs` holds, for the root of each definition, those that it names. The kind of the `game` is not among
    `kinds`. It `retires` if any step takes a member out of the game, and `created` has the kinds that any step makes.
    """

    title: str
    based_on: tuple[str, ...] = ()
    sections: list[Section] = field(default_factory=lambda: [])
    units: dict[str, int] = field(default_factory=lambda: dict(STANDARD_UNITS))
    kinds: dict[str, Kind] = field(default_factory=lambda: {})
    scales: dict[str, Scale] = field(default_factory=lambda: {})
    values: dict[str, Entry] = field(default_factory=lambda: {})
    tables: dict[str, Table] = field(default_factory=lambda: {})
    events: dict[str, Event] = field(default_factory=lambda: {})
    bonus_types: dict[str, Definition] = field(default_factory=lambda: {})
    rolls: dict[str, Entry] = field(default_factory=lambda: {})
    examples: dict[str, Script] = field(default_factory=lambda: {})
    scenarios: dict[str, Script] = field(default_factory=lambda: {})
    warnings: list[Diagnostic] = field(default_factory=lambda: [])
    needs: dict[Definition, tuple[Definition, ...]] = field(default_factory=lambda: {})
    amounts: dict[str, Units] = field(default_factory=lambda: {})
    reactions: list[Reaction] = field(default_factory=lambda: [])
    game: Kind | None = None
    turn_order: TurnOrder | None = None
    retires: bool = False
    created: list[Kind] = field(default_factory=lambda: [])

    @property
    def kinds_and_game(self) -> list[Kind]:
        return [*self.kinds.values(), *([self.game] if self.game else [])]

    @cached_property
    def items(self) -> list[tuple[Item, Kind | None]]:
        """All that the sections hold, each with its kind. The rules inside a trait or an effect come after it."""
        return [pair for section in self.sections for pair in section.items]

    @cached_property
    def families(self) -> dict[Kind, list[Kind]]:
        """For each kind, itself and all that extend it. Ask only once every kind has its parent."""
        families: dict[Kind, list[Kind]] = {kind: [] for kind in self.kinds_and_game}
        for kind in self.kinds_and_game:
            for ancestor in kind.lineage():
                families[ancestor].append(kind)
        return families

    @property
    def system(self) -> str:
        """The title of the ruleset that all its variants build on."""
        return self.based_on[0] if self.based_on else self.title
