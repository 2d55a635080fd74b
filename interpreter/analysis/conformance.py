"""Decides whether a value of one type will do where another is wanted, and says why not."""

from dataclasses import replace

from ...grammar import Span, error, fold
from ...grammar.expressions import Expr
from ..english.words import article, plural
from ..model import Kind, Quantity, Table, Type
from ..model import nodes as m
from .scope import Scope, Typed

ANY_LIST = Type("list")
ANYONE = Type("member")
ROW = Type("row")
_SORTS = {"number": "a number", "fraction": "a number", "flag": "yes or no", "row": "a whole row", "list": "a list"}


def a_member_of(kind: Kind) -> str:
    return f"{article(kind.name)} {kind.name}"


def describe(type_: Type) -> str:
    if type_.units:
        return f"an amount of {type_.units.name}"
    if type_.table:
        return f"{'rows' if type_.sort == 'list' else 'a row'} of {type_.table.name}"
    if type_.sort == "choice" and type_.scale:
        return f"one of {', '.join(type_.scale.values)}"
    if type_.sort == "member":
        return a_member_of(type_.kind) if type_.kind else "a member"
    if type_.sort == "list" and type_.kind:
        return f"a list of {plural(type_.kind.name)}"
    if type_.sort == "list" and type_.scale:
        return f"a {'bag' if type_.repeats else 'list'} of {type_.scale.name}"
    return _SORTS.get(type_.sort, type_.sort)


def common_kind(first: Kind | None, second: Kind | None) -> Kind | None:
    """The nearest kind that both are of."""
    if first is None or second is None:
        return None
    return next((kind for kind in first.lineage() if second.is_a(kind)), None)


def required(type_: Type) -> Type:
    return type_._replace(optional=False)


def optional(type_: Type) -> Type:
    return type_._replace(optional=True)


def item_of(list_type: Type) -> Type:
    """The type of one thing in a list."""
    if list_type.table:
        return Type("row", table=list_type.table)
    return Type("member", list_type.kind) if list_type.kind else Type("choice", scale=list_type.scale)


def have_same_columns(first: Table, second: Table) -> bool:
    same_names = [fold(name) for name in first.columns] == [fold(name) for name in second.columns]
    return same_names and first.types == second.types


def conform(formula: m.Formula, type_: Type, want: Type) -> m.Formula:
    """The same formula, or an error if its type will not do."""
    text = formula.span.text
    # Most rules that ask whose turn it is can only run during a fight.
    if isinstance(formula, m.Acting) and not want.optional:
        formula, type_ = replace(formula, sure=True), required(type_)
    if want.units and is_plain_zero(formula):
        return m.Constant(formula.span, Quantity(0, want.units.units))
    if type_.optional and not want.optional:
        if type_.sort == "nobody":
            raise error(f"This needs {describe(want)}, not nobody.", formula.span)
        hint = f'Test for it first, with "{text} is given".'
        if not isinstance(formula, m.Read | m.Local | m.Acting):
            hint = f'Name it first, as in "Pick is {text}", and test "Pick is given".'
        raise error(f"{text} may not be given.", formula.span, hint)
    if type_.sort == "fraction" and want.sort == "number":
        hint = f'Write "{_rounded_down(formula)}", or "rounded up".'
        raise error("This may not be a whole number.", formula.span, hint)
    if not _fits(type_, want):
        message = f"This needs {describe(want)}, but {text} is {describe(type_)}."
        raise error(message, formula.span, _how_to_fit(text, type_, want), *_why_text(formula, type_))
    return formula


def _rounded_down(formula: m.Formula) -> str:
    """Rounding takes in only a product. Any brackets that it has may be needed where it stands, as in `3d(5/2)`."""
    text = formula.span.text
    is_limit = isinstance(formula, m.Arithmetic) and formula.operator in ("minimum", "maximum")
    whole = f"({text})" if is_limit or isinstance(formula, m.Sum | m.Conditional) else text
    return f"({whole} rounded down)" if text.startswith("(") and text.endswith(")") else f"{whole} rounded down"


def _why_text(formula: m.Formula | None, type_: Type) -> list[tuple[str, Span]]:
    """Points at the cell that made a column of numbers text."""
    cell = None
    if isinstance(formula, m.Cell | m.Column) and formula.column is not None:
        cell = formula.table.odd_cells[formula.column]
    elif isinstance(formula, m.Local) and formula.entry.row and (table := formula.entry.row.type.table):
        cell = table.odd_cells[0]
    elif isinstance(formula, m.Read) and formula.entry.sort == "derived":
        return _why_text(formula.entry.value, type_)
    note = "This cell is not a number, an amount or dice, so its whole column is text."
    return [(note, cell)] if cell and type_.sort == "text" else []


def whole_if_in_units(formula: m.Formula, type_: Type) -> Typed:
    """An amount can be named or printed only in whole units."""
    if type_.units:
        conform(formula, type_, type_._replace(sort="number"))
    return formula, type_


def is_plain_zero(formula: m.Formula) -> bool:
    """Nothing is nothing in any unit."""
    return isinstance(formula, m.Constant) and type(formula.value) is int and formula.value == 0


def _fits(type_: Type, want: Type) -> bool:
    if type_.sort == "nobody":
        return True
    if type_.units is not want.units:
        return False
    if type_.sort == "number" and want.sort == "fraction":
        return True
    if type_.table and want.table and not have_same_columns(type_.table, want.table):
        return False
    if type_.sort != want.sort:
        return False
    if type_.kind and want.kind:
        return type_.kind.is_a(want.kind)
    if type_.scale and want.scale:
        return type_.scale is want.scale or set(type_.scale.values) <= set(want.scale.values)
    return True


def list_taken_for_a_choice(type_: Type) -> str:
    """The advice for `ask Pet: one of Pets`, which is a choice with the one name "Pets"."""
    if type_.sort != "choice" or type_.scale is None or len(type_.scale.values) != 1:
        return ""
    asked, listed = type_.scale.name, type_.scale.values[0]
    instead = f'To pick a member, ask for its kind, and "require {listed} includes {asked}".'
    return f'"one of {listed}" offers just that name. {instead}'


def _how_to_fit(text: str, type_: Type, want: Type) -> str:
    if want.sort == "member" and (hint := list_taken_for_a_choice(type_)):
        return hint
    if want.units and type_.sort == "number" and not type_.units:
        count = text if text.isalnum() and not text[0].isupper() else f"({text})"
        return f'Give it a unit, as in "{count} {want.units.units[0].plural}".'
    if type_.units and want.sort in ("number", "fraction") and not want.units:
        return f'To count it, write "{text} / 1 {type_.units.units[0].name} rounded down".'
    if type_.table and want.sort == "text":
        return f'Put it in a text: "{{{text}}}".'
    match want.sort, type_.sort:
        case "flag", "number":
            return f'Compare it, as in "{text} is above 0".'
        case (("number" | "fraction"), "flag"):
            return f'Write "(1 if {text})" to count it.'
        case (("number" | "fraction"), "member"):
            return f'Say which value, as in "{text}\'s HP".'
        case (("number" | "fraction"), "list"):
            return f'Write "number of {text}".'
        case "member", "list":
            return f'Go through them with "for each NAME in {text}:".'
        case _:
            return ""


def member(scope: Scope, expr: Expr) -> Typed:
    checked, type_ = scope.infer(expr, ANYONE)
    return conform(checked, type_, ANYONE), type_
