"""What a condition proves about the names in it: that one is given, or is of a narrower kind."""

from collections.abc import Hashable

from ..model import Type
from ..model import nodes as m
from .conformance import required
from .scope import Scope


def identity(formula: m.Formula) -> Hashable:
    """What two mentions of the same value have in common, or None if it is no plain name."""
    if isinstance(formula, m.Local):
        return formula.entry
    if isinstance(formula, m.Read) and not formula.arguments:
        return formula.entry.root, formula.owner and identity(formula.owner)
    if isinstance(formula, m.Actor):
        return "actor"
    if isinstance(formula, m.TheGame):
        return "game"
    if isinstance(formula, m.Acting):
        return "acting"
    return None


def proofs(condition: m.Formula, holds: bool = True) -> dict[Hashable, Type]:
    """The narrower type of each name, by its identity, where the condition holds or where it does not."""
    if isinstance(condition, m.Not):
        return proofs(condition.condition, not holds)
    # Each side is known where "and" holds, and where "or" does not.
    if isinstance(condition, m.Logic) and (condition.operator == "and") == holds:
        proven: dict[Hashable, Type] = {}
        for operand in condition.operands:
            proven |= proofs(operand, holds)
        return proven
    if not holds or not isinstance(condition, m.OfKind | m.State):
        return {}
    subject = condition.subject
    name = identity(subject)
    if name is None:
        return {}
    if isinstance(condition, m.OfKind):
        return {name: Type("member", condition.kind)}
    if condition.state == "given" and isinstance(subject, m.Read | m.Local):
        return {name: required(subject.entry.type)}
    return {}


def knowing(scope: Scope, condition: m.Formula | None, holds: bool = True) -> Scope:
    if condition is None:
        return scope
    narrowed = scope.copy()
    narrowed.proven = scope.proven | proofs(condition, holds)
    return narrowed
