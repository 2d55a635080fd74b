"""Lowers what keeps a member from an action: a trait or an effect that they have or lack, or having left."""

from functools import cache

from ..model import nodes as m
from . import notes
from . import operations as ops
from . import primitives as p
from .building import NONE, THE_CAST, YES, all_of, any_of, apply, branch, family, if_else, paired, record, with_name
from .data import ACTOR
from .formulas import Formulas
from .lowering import cost_of
from .values import Values


def _forbids(effect: m.Effect, forbid: m.Forbid, action: m.Action) -> bool:
    if not forbid.all_but:
        return action.root in forbid.actions
    return action.root not in forbid.actions and action.root.within is not effect


def _first(one: p.Expression, other: p.Expression) -> p.Expression:
    return with_name(one, lambda named: if_else(apply(ops.same, named, NONE), other, named))


class Barring:
    def __init__(self, values: Values) -> None:
        self._values = values
        self._forbidding = cache(self._find_forbidding)
        self.function = cache(self._function)

    def _find_forbidding(self, kind: m.Kind) -> list[m.Effect]:
        """The effects and traits with a `forbids` that a member of the kind may have."""
        effects = (effect for each in family(kind) for effect in (*each.effects.values(), *each.traits))
        return list(dict.fromkeys(effect for effect in effects if effect.forbids))

    def _function(self, action: m.Action, gives_reason: bool = True) -> p.Function | None:
        """Takes a member, and gives a `Barred` or None, or else only whether there is one.

        There is no function if nothing can bar the action.
        """
        within = action.within or action.root.within
        effects = self._forbidding(action.kind) if action.public else []
        forbids = [(effect, each) for effect in effects for each in effect.forbids if _forbids(effect, each, action)]
        if not (within or forbids):
            return None

        def lower() -> p.FunctionBody:
            member = p.Variable()
            formulas = Formulas(self._values, {ACTOR: member})

            def barred(effect: m.Effect, forbid: m.Forbid | None) -> p.Expression:
                return record(notes.Barred, p.Const(action), member, p.Const(effect), p.Const(forbid))

            bars = [(apply(ops.negation, self._values.has(member, within)), barred(within, None))] if within else []
            for effect, forbid in forbids:
                is_of_kind = YES if action.kind.is_a(effect.kind) else apply(ops.is_a, member, p.Const(effect.kind))
                applies = all_of(is_of_kind, self._values.has(member, effect), formulas.maybe(forbid.condition, YES))
                bars.append((applies, barred(effect, forbid)))
            if gives_reason:
                result = paired([if_else(applies, reason, NONE) for applies, reason in bars], _first)
            else:
                result = any_of(*(applies for applies, _ in bars))
            cost = cost_of([forbid.condition for _, forbid in forbids], action.span)
            return p.FunctionBody((member,), result, p.Cost(cost.steps + len(forbids) // 4, cost.span))

        return p.Function(lower)

    def refusing(self, member: p.Expression, action: m.Action) -> p.Block:
        """What an action opens with."""
        statements: p.Block = ()
        if action.public and action.kind.ruleset.retires:
            gone = p.Refuse(record(notes.Gone, p.Const(action), member))
            statements += branch(apply(ops.is_in, member, THE_CAST), (), (gone,))
        is_barred, reason = self.function(action, gives_reason=False), self.function(action)
        if is_barred and reason:
            statements += branch(p.Call(is_barred, (member,)), (p.Refuse(p.Call(reason, (member,))),))
        return statements
