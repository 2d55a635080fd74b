"""The expressions that the checker makes out of names."""

from ...grammar import record
from ...grammar.expressions import Dice, Expr, walk
from .definitions import Definition, Effect, Entry, Kind, Scale, Table


@record
class Actor(Expr):
    """The member whose rule this is."""

    kind: Kind


@record
class Local(Expr):
    """An ask, a named value or roll of the action, or the member that a list is being tested for."""

    entry: Entry


@record
class Read(Expr):
    """A member's value, or with no owner the ruleset's."""

    owner: Expr | None
    entry: Entry
    arguments: tuple[Expr, ...] = ()


@record
class Under(Expr):
    owner: Expr
    effect: Effect


@record
class Everyone(Expr):
    kind: Kind


@record
class OfKind(Expr):
    subject: Expr
    kind: Kind


@record
class Group(Expr):
    members: tuple[Expr, ...]


@record
class Cell(Expr):
    """With no column, the total of the row."""

    table: Table
    key: Expr
    column: int | None


@record
class Rank(Expr):
    """A place on a scale, as a number."""

    value: Expr
    scale: Scale


@record
class Stepped(Expr):
    """So many steps up a scale, or down it, stopping at its ends."""

    start: Expr
    steps: Expr
    scale: Scale


@record
class Picked(Expr):
    """`chosen Skill`: the value that each of the selector's names stands for."""

    selector: Expr
    options: tuple[tuple[str, Expr], ...]


@record
class Unrolled(Expr):
    """Dice handed on as they are, to be rolled at each use."""

    dice: Expr


@record
class Mention(Expr):
    """A link to a term in prose."""

    target: Definition
    text: str


def is_random(expr: Expr) -> bool:
    return any(rolls_dice(part) for part in walk(expr))


def is_constant(expr: Expr) -> bool:
    """Whether its value is the same in every game."""
    return not any(rolls_dice(part) or _reads_game(part) for part in walk(expr))


def rolls_dice(expr: Expr) -> bool:
    """Whether this node itself rolls, whatever is inside it."""
    if isinstance(expr, Read | Local):
        return expr.entry.dice
    return expr.table.random if isinstance(expr, Cell) else isinstance(expr, Dice)


def _reads_game(expr: Expr) -> bool:
    if isinstance(expr, Read):
        return not expr.entry.constant
    return not expr.table.constant if isinstance(expr, Cell) else isinstance(expr, Actor | Local | Everyone)
