"""Explains how a value came about, and why a condition does not hold."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..core.data import ACTOR, Member, Scope
from ..core.operations import counting_bonuses
from ..core.primitives import Value
from ..english import phrases as p
from ..english.phrases import Phrase
from ..english.rendering import plain
from ..english.table import TableVoice
from ..english.words import is_plural, spell
from ..model import Entry, Modifier
from ..model import nodes as m
from ..model.traversal import children, is_constant, is_random
from ..runtime import World, values

# One explanation goes into no more values than this.
_MOST_VALUES = 200
# These say more as they are than their parts would.
_WHOLE = m.Acting | m.Sorted | m.Occurrences | m.Column | m.DieOf | m.LargestSet | m.Counted


class Reason(NamedTuple):
    """One line of an explanation: `label` is `value`, worked out as `how` from `parts`."""

    label: str
    value: str
    how: str = ""
    parts: "tuple[Reason, ...]" = ()
    variant: str = ""
    is_bonus: bool = False

    def with_details(self, head: str) -> str:
        if self.how:
            head += f" = {self.how}"
        if self.variant:
            head += f" [{self.variant}]"
        return head

    def lines(self, indent: str = "") -> list[str]:
        head = f"{self.value} {self.label}" if self.is_bonus else f"{self.label}: {self.value}"
        return [indent + self.with_details(head), *(line for part in self.parts for line in part.lines(indent + "  "))]

    def to_json(self) -> dict[str, object]:
        return {**self._asdict(), "parts": [part.to_json() for part in self.parts]}


class Fact(NamedTuple):
    """An actual value that keeps a condition from holding."""

    reason: Reason
    is_plural: bool = False


def _scope_of(member: Member | None, entry: Entry, arguments: Sequence[Value]) -> Scope:
    return {ACTOR: member} | {
        parameter.key: value for parameter, value in zip(entry.parameters, arguments, strict=True)
    }


class Explainer:
    """Explains the game as it stands. `effort` counts the values that it has looked at.

    One that is `brief` gives values, and not how they came about.
    """

    def __init__(self, world: World, brief: bool = False) -> None:
        self._brief = brief
        self.world = world
        self.effort = 0
        # Within one explanation, each value is gone into once, however often it is used.
        self._seen: set[object] = set()

    def peek(self, formula: m.Formula, scope: Scope) -> Value:
        self.effort += 1
        return values.peek(self.world, formula, scope)

    def voice(self, scope: Scope, numbers: bool = True) -> TableVoice:
        actor: Member | None = scope.get(ACTOR)
        return TableVoice(str(actor), lambda formula: self.peek(formula, scope), numbers, actor.kind if actor else None)

    # Values

    def entry(self, member: Member, entry: Entry) -> Reason:
        self._seen = set()
        return self._entry(member if entry.owner else None, entry, entry.name, ())

    def formula(self, formula: m.Formula, scope: Scope, label: str, value: str) -> Reason:
        """How the value of a formula came about. A lone name is explained as that name."""
        outer, self._seen = self._seen, set()
        reason = self._formula(formula, scope, label, value)
        self._seen = outer
        return reason

    def _formula(self, formula: m.Formula, scope: Scope, label: str, value: str) -> Reason:
        formula = self._taken(formula, scope)
        if isinstance(formula, m.Read) and (only := self._read(formula, scope)):
            return only._replace(value=value)
        how = ""
        if not isinstance(formula, m.Constant):
            how = plain(self.voice(scope, numbers=not isinstance(formula, m.Local)).formula(formula))
        parts = self._parts(formula, scope)
        return Reason(label, value, how, parts) if label else Reason(how, value, "", parts)

    def shown(self, member: Member, entry: Entry) -> Value:
        """A value as `show` gives it, with dice unrolled."""
        if not entry.dice:
            return values.read(self.world, member, entry)
        if entry.key in member.values or entry.value is None:
            text = spell(member.values.get(entry.key))
        else:
            text = plain(self.voice({ACTOR: member}, numbers=False).formula(entry.value))
        for modifier, holder, amount in self._modifiers(member, entry):
            voice = self.voice({ACTOR: holder}, numbers=False)
            sign, size = p.split_sign(voice.formula(modifier.amount) if amount is None else p.Amount(amount))
            text += f" {'+' if sign > 0 else '-'} {plain(p.Operand(size, p.Tightness.PRODUCT))}"
        return text

    def _read(self, read: m.Read, scope: Scope) -> Reason | None:
        member: Member | None = self.peek(read.owner, scope) if read.owner else None
        if self.peek(read, scope) is None and not (member and read.entry.type.optional):
            return None
        entry = member.kind.entries[read.entry.key] if member else read.entry
        arguments = tuple(self.peek(argument, scope) for argument in read.arguments)
        label: Phrase = entry.name
        if arguments:
            label = p.words(label, "for", p.listing(map(p.Amount, arguments)))
        if member and member is not scope.get(ACTOR) and not member.kind.is_game:
            label = p.Possessive(member.name, label)
        return self._entry(member, entry, plain(label), arguments)

    def _entry(self, member: Member | None, entry: Entry, label: str, arguments: tuple[Value, ...]) -> Reason:
        if member and entry.dice:
            value = self.shown(member, entry)
        else:
            value = values.read(self.world, member, entry, arguments)
        reason = Reason(label, spell(value, entry.signed), variant=entry.span.source.variant)
        if self._brief or (member, entry, arguments) in self._seen or len(self._seen) > _MOST_VALUES:
            return reason
        self._seen.add((member, entry, arguments))
        if member and entry.sort == "pool":
            return reason._replace(parts=(self._cap(member, entry), *self._bonuses(member, entry)))
        scope = _scope_of(member, entry, arguments)
        how, parts = "", ()
        is_written = member is not None and entry.key in member.values
        if entry.value and not is_written and not entry.dice:
            formula = self._taken(entry.value, scope)
            how = "" if isinstance(formula, m.Constant) else plain(self.voice(scope).formula(formula))
            parts = self._parts(formula, scope)
        if member and entry.root.within and not values.has_effect(self.world, member, entry.root.within):
            return reason._replace(how=f"nothing, without {entry.root.within.name}")
        bonuses = self._bonuses(member, entry) if member else ()
        if member and bonuses and not entry.dice:
            how = f"{how or spell(values.base(self.world, member, entry, arguments))}, with"
        return reason._replace(how=how, parts=(*bonuses, *parts))

    def _cap(self, member: Member, pool: Entry) -> Reason:
        assert pool.high
        scope = {ACTOR: member}
        reason = self.formula(pool.high, scope, "cap", str(values.cap(self.world, member, pool)))
        is_named = isinstance(self._taken(pool.high, scope), m.Read)
        return reason._replace(label=f"cap, from {reason.label}") if is_named else reason

    def _parts(self, formula: m.Formula, scope: Scope) -> tuple[Reason, ...]:
        """Only the values that have more to tell than the number already shown in the formula."""
        parts: list[Reason] = []
        for leaf in self._leaves(formula, scope):
            if isinstance(leaf, m.Read) and leaf.entry.sort != "pool" and not leaf.entry.quiet:
                reason = self._read(leaf, scope)
                if reason and (reason.how or reason.parts or reason.variant):
                    parts.append(reason)
        return tuple(parts)

    def _taken(self, formula: m.Formula, scope: Scope) -> m.Formula:
        """The case or the option that applies now."""
        if isinstance(formula, m.Conditional) and (holds := self.peek(formula.condition, scope)) is not None:
            taken = formula.value if holds else formula.otherwise
            return self._taken(taken, scope) if taken else m.Constant(formula.span, 0)
        if isinstance(formula, m.Picked) and (option := dict(formula.options).get(self.peek(formula.selector, scope))):
            return self._taken(option, scope)
        return formula

    def _leaves(self, formula: m.Formula, scope: Scope) -> Iterator[m.Formula]:
        formula = self._taken(formula, scope)
        if isinstance(formula, m.Read | m.Local | m.Under | m.Cell | m.Aggregate | m.Filter | m.Cap | _WHOLE):
            yield formula
            return
        for child in children(formula):
            yield from self._leaves(child, scope)

    # Modifiers

    def _modifiers(self, member: Member, entry: Entry) -> list[tuple[Modifier, Member, int | None]]:
        """Those that count, each with its holder and its amount. One in dice has no amount yet, and so may count."""
        applying = values.modifiers_of(self.world, member, entry)
        found = [(modifier, holder, self.peek(modifier.amount, {ACTOR: holder})) for modifier, holder in applying]
        sizes = [("", 0) if amount is None else (modifier.type, amount) for modifier, _, amount in found]
        return [found[place] for place in counting_bonuses(sizes)]

    def _bonuses(self, member: Member, entry: Entry) -> tuple[Reason, ...]:
        reasons: list[Reason] = []
        for modifier, holder, amount in self._modifiers(member, entry):
            scope = {ACTOR: holder}
            if amount is None:
                size = plain(p.signed(self.voice(scope, numbers=False).formula(modifier.amount)))
            else:
                size = spell(amount, signed=True)
            source = plain(self.source_of(modifier, scope, member)) or "always"
            reasons.append(Reason(source, size, variant=modifier.span.source.variant, is_bonus=True))
        return (*reasons, *self._becomings(member, entry))

    def _becomings(self, member: Member, entry: Entry) -> Iterator[Reason]:
        """Each `becomes` of an effect that the member has, or of its kind. One with a condition says what that is."""
        voice = self.voice({ACTOR: member}, numbers=False)
        for modifier, _ in member.kind.modifiers.get(entry.root, ()):
            if modifier.sort != "becomes" or (
                modifier.effect and not values.has_effect(self.world, member, modifier.effect)
            ):
                continue
            if modifier.condition and self.peek(modifier.condition, {ACTOR: member}) is False:
                continue
            source = p.words("from", modifier.effect.name) if modifier.effect else ""
            when = p.words("if", voice.condition(modifier.condition)) if modifier.condition else ""
            label = plain(p.separated([voice.formula(modifier.amount), p.words(source, when)], ", "))
            yield Reason(label, "then it becomes", variant=modifier.span.source.variant, is_bonus=True)

    def source_of(self, modifier: Modifier, scope: Scope, member: Member | None) -> Phrase:
        """What a modifier is and where it comes from, if there is anything to say. The scope is its holder's."""
        voice, holder = self.voice(scope), scope[ACTOR]
        amount = modifier.amount
        if isinstance(amount, m.Sum) and len(amount.terms) == 1:
            amount = amount.terms[0][1]
        what: Phrase = ""
        if not isinstance(modifier.amount, m.Constant):
            what = voice.name(amount) if isinstance(amount, m.Read) else voice.formula(amount)
        sources: list[Phrase] = []
        if modifier.effect and holder is member:
            sources.append(p.words("from", modifier.effect.name))
        elif modifier.effect:
            sources.append(p.words("from", p.Possessive(str(holder), modifier.effect.name)))
        elif holder is not member and not holder.kind.is_game:
            sources.append(p.words("from", str(holder)))
        if modifier.condition:
            sources.append(p.words("as", voice.condition(modifier.condition)))
        if modifier.type:
            sources.append(f"(type {modifier.type})")
        return p.separated([what, p.words(*sources)], ", ")

    # Conditions

    def unmet(self, condition: m.Formula, scope: Scope, worded: m.Template | None = None) -> tuple[str, list[Reason]]:
        """The condition in words with the actual values that keep it from holding, and how those came about."""
        self._seen = set()
        facts: dict[tuple[str, str], Fact] = {}
        for leaf, its_scope in self._blamed(condition, scope, True, set()):
            if fact := self._fact(leaf, its_scope):
                facts.setdefault((fact.reason.label, fact.reason.value), fact)
        voice = self.voice(scope, numbers=False)
        wanted = voice.template(worded) if worded else voice.condition(condition)
        actual = [
            p.Clause(fact.reason.label, "be", fact.reason.value, plural=fact.is_plural) for fact in facts.values()
        ]
        words = plain(p.separated([wanted, p.listing(actual)], ", but "))
        reasons = (fact.reason for fact in facts.values())
        return words, [reason for reason in reasons if reason.how or any(part.is_bonus for part in reason.parts)]

    def values_behind(self, condition: m.Formula, scope: Scope) -> list[Value]:
        """The values that keep a condition from holding, or none if it cannot be worked out."""
        if self.peek(condition, scope) is None:
            return []
        return [self.peek(leaf, its_scope) for leaf, its_scope in self._blamed(condition, scope, True, set())]

    def _blamed(
        self, formula: m.Formula, scope: Scope, wanted: bool, seen: set[object]
    ) -> Iterator[tuple[m.Formula, Scope]]:
        """The values behind a condition that is not as it is `wanted` to be."""
        if isinstance(formula, m.Not):
            yield from self._blamed(formula.condition, scope, not wanted, seen)
        elif isinstance(formula, m.Logic):
            for operand in formula.operands:
                if self.peek(operand, scope) is (not wanted):
                    yield from self._blamed(operand, scope, wanted, seen)
        elif isinstance(formula, m.Read) and formula.owner and formula.entry.sort == "derived":
            owner: Member = self.peek(formula.owner, scope)
            entry = owner.kind.entries[formula.entry.key]
            arguments = tuple(self.peek(argument, scope) for argument in formula.arguments)
            if entry.value and (owner, entry, arguments) not in seen and len(seen) < _MOST_VALUES:
                seen.add((owner, entry, arguments))
                yield from self._blamed(entry.value, _scope_of(owner, entry, arguments), wanted, seen)
        else:
            yield from ((leaf, scope) for leaf in self._leaves(formula, scope) if not is_constant(leaf))

    def _fact(self, leaf: m.Formula, scope: Scope) -> Fact | None:
        if is_random(leaf):
            return None
        value = self.peek(leaf, scope)
        if isinstance(leaf, m.Under):
            return Fact(Reason(leaf.effect.name, "in effect" if value else "not in effect"))
        # "Members is 3", but "Helpers are Ada and Bo".
        is_named = isinstance(leaf, m.Read | m.Local)
        is_many = is_named and is_plural(leaf.entry.name) and leaf.entry.type.sort not in ("number", "fraction")
        if isinstance(leaf, m.Read):
            reason = self._read(leaf, scope)
            return Fact(reason, is_many) if reason else None
        return Fact(Reason(plain(self.voice(scope, numbers=False).name(leaf)), spell(value)), is_many)
