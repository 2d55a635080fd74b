"""Copies formulas with some of their parts swapped."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TypeVar, assert_never

from ..model import nodes as m

Swap = Callable[[m.Formula], m.Formula]
Sifts = TypeVar("Sifts", m.Dice, m.Sifted)


def substitute(formula: m.Formula, values: Mapping[str, m.Formula], actor: m.Formula | None = None) -> m.Formula:
    """A copy with these values in place of locals, by key, and `actor` in place of the member whose rule it is."""

    def swap(part: m.Formula) -> m.Formula:
        if isinstance(part, m.Local):
            return values.get(part.entry.key, part)
        if isinstance(part, m.Actor):
            return actor or part
        return with_children(part, swap)

    return swap(formula)


def with_children(formula: m.Formula, swap: Swap) -> m.Formula:
    """A copy in which each formula directly inside has been through `swap`."""
    span = formula.span
    match formula:
        case m.Constant() | m.Local() | m.Actor() | m.Everyone() | m.Mention() | m.TheGame() | m.Acting() | m.Faces():
            return formula
        case m.Read():
            return read_with_children(formula, swap)
        case m.Sum():
            return m.Sum(span, tuple((sign, swap(term)) for sign, term in formula.terms))
        case m.Arithmetic():
            return m.Arithmetic(span, formula.operator, swap(formula.left), swap(formula.right))
        case m.Compare():
            return m.Compare(span, formula.operator, swap(formula.left), swap(formula.right))
        case m.Template():
            return template_with_children(formula, swap)
        case m.Dice():
            faces = formula.faces if isinstance(formula.faces, tuple) else swap(formula.faces)
            return _sifting(replace(formula, count=swap(formula.count), faces=faces), swap)
        case m.Sifted():
            return _sifting(replace(formula, pool=swap(formula.pool)), swap)
        case m.Cap():
            return m.Cap(span, read_with_children(formula.pool, swap))
        case m.Under():
            return m.Under(span, swap(formula.owner), formula.effect)
        case m.OfKind():
            return m.OfKind(span, swap(formula.subject), formula.kind)
        case m.Group():
            return replace(formula, members=tuple(map(swap, formula.members)))
        case m.Cell():
            return m.Cell(span, formula.table, swap(formula.key), formula.column)
        case m.Filled():
            cell = formula.cell
            if isinstance(cell, m.Cell):
                return replace(formula, cell=replace(cell, key=swap(cell.key)))
            return replace(formula, cell=replace(cell, row=swap(cell.row)))
        case m.Rank():
            return m.Rank(span, swap(formula.value), formula.scale)
        case m.Stepped():
            return m.Stepped(span, swap(formula.start), swap(formula.steps), formula.scale)
        case m.Picked():
            options = tuple((name, swap(option)) for name, option in formula.options)
            return m.Picked(span, swap(formula.selector), options)
        case m.Unrolled():
            return m.Unrolled(span, swap(formula.dice))
        case m.Rounded():
            return m.Rounded(span, swap(formula.value), formula.direction, formula.units)
        case m.Between():
            return m.Between(span, swap(formula.value), swap(formula.low), swap(formula.high))
        case m.State():
            return m.State(span, swap(formula.subject), formula.state)
        case m.Not():
            return m.Not(span, swap(formula.condition))
        case m.Logic():
            return m.Logic(span, formula.operator, tuple(map(swap, formula.operands)))
        case m.Conditional():
            otherwise = formula.otherwise and swap(formula.otherwise)
            return m.Conditional(span, swap(formula.value), swap(formula.condition), otherwise)
        case m.Filter():
            return m.Filter(span, swap(formula.group), swap(formula.condition), formula.slot)
        case m.Aggregate():
            value = formula.value and swap(formula.value)
            return m.Aggregate(span, formula.operator, value, swap(formula.group), formula.slot)
        case m.Counted():
            return m.Counted(span, formula.roll, _face_test(formula.test, swap))
        case m.Copies():
            return m.Copies(span, swap(formula.count), swap(formula.item))
        case m.Occurrences():
            return m.Occurrences(span, swap(formula.item), swap(formula.group))
        case m.Sorted():
            return replace(formula, group=swap(formula.group), key=swap(formula.key))
        case m.TableRolls():
            return replace(formula, count=formula.count and swap(formula.count))
        case m.Column():
            return replace(formula, row=swap(formula.row))
        case m.Extreme():
            return m.Extreme(span, formula.end, tuple(map(swap, formula.values)))
        case m.ScaleDie():
            return m.ScaleDie(span, swap(formula.choice), formula.scale)
        case m.Mixed():
            return m.Mixed(span, tuple(map(swap, formula.parts)))
        case m.Unique():
            dice = swap(formula.dice)
            assert isinstance(dice, m.Dice)
            return m.Unique(span, dice, formula.test and _face_test(formula.test, swap), formula.repeatedly)
        case m.Totals():
            return m.Totals(span, swap(formula.count), swap(formula.each))
        case m.Without():
            return m.Without(span, swap(formula.pool), swap(formula.others))
        case m.DieOf() | m.LargestSet():
            return replace(formula, pool=swap(formula.pool))
        case m.Doubled():
            return m.Doubled(span, swap(formula.dice))
        case _:
            assert_never(formula)


def read_with_children(read: m.Read, swap: Swap) -> m.Read:
    return m.Read(read.span, read.owner and swap(read.owner), read.entry, tuple(map(swap, read.arguments)))


def template_with_children(template: m.Template, swap: Swap) -> m.Template:
    return m.Template(template.span, [part if isinstance(part, str) else swap(part) for part in template.parts])


def _face_test(test: m.FaceTest, swap: Swap) -> m.FaceTest:
    return m.FaceTest(swap(test.face), test.side)


def _sifting(dice: Sifts, swap: Swap) -> Sifts:
    return replace(
        dice,
        reroll=dice.reroll and _face_test(dice.reroll, swap),
        explode_on=dice.explode_on and _face_test(dice.explode_on, swap),
        treat=dice.treat and (_face_test(dice.treat[0], swap), swap(dice.treat[1])),
        keep=dice.keep and (dice.keep[0], swap(dice.keep[1])),
        counting=dice.counting and _face_test(dice.counting, swap),
    )
