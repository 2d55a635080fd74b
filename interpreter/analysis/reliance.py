"""Sums up all that a scenario rests on, so that its odds need be worked out again only when that has changed.

It starts from the scenario, and from the rules that act without being named: pools, reactions, recurring events, the
order of turns and effects that forbid. Whatever those name is taken in too, with each kind's own version of it and the
modifiers to it. Only the kinds that can have a member in the scenario count.

Nodes are written out field by field, so a field that is added to one counts with no change here.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from hashlib import blake2b
from typing import cast

from ...grammar import Span
from ..model import Definition, Entry, Kind, Ruleset, Script
from ..model import nodes as m

_ONLY_PRINTED = {"passages", "worded", "means"}
# Its other fields hold all of its rules, which count only once they are named.
_OF_A_KIND = ("name", "parent", "preset", "is_game")


def scenario_digest(ruleset: Ruleset, scenario: Script) -> str:
    """Scenarios with the same digest have the same odds."""
    kinds = _kinds_in_play(ruleset, scenario)
    writer = _Writer(kinds)
    writer.write((scenario, kinds, list(_acting_unnamed(ruleset, kinds)), ruleset.units))
    while writer.pending:
        writer.write_node(writer.pending.popleft())
    return blake2b(repr(writer.tokens).encode(), digest_size=16).hexdigest()


def _kinds_in_play(ruleset: Ruleset, scenario: Script) -> list[Kind]:
    kinds = [ruleset.game, *ruleset.created] if ruleset.game else list(ruleset.created)
    for step in scenario.steps:
        if isinstance(step, m.Given):
            kinds += ruleset.families[step.kind] if step.selector else [step.kind]
    return list(dict.fromkeys(kinds))


def _acting_unnamed(ruleset: Ruleset, kinds: list[Kind]) -> Iterator[Definition | None]:
    yield ruleset.turn_order
    yield from (event for event in ruleset.events.values() if event.every)
    yield from (reaction for reaction in ruleset.reactions if any(kind.is_a(reaction.kind) for kind in kinds))
    for kind in kinds:
        yield from kind.pools
        yield from (effect for effect in (*kind.effects.values(), *kind.traits) if effect.forbids)


class _Writer:
    """Where a node is met, only its number is written. It is `pending` until its fields are."""

    def __init__(self, kinds: list[Kind]) -> None:
        self.tokens: list[object] = []
        self.pending: deque[object] = deque()
        self._kinds = kinds
        self._numbers: dict[object, int] = {}

    def write(self, value: object) -> None:
        if isinstance(value, Span):
            return
        if is_dataclass(value):
            if value not in self._numbers:
                self.pending.append(value)
            self.tokens.append(["node", self._number(value)])
        elif isinstance(value, Mapping):
            self.write(list(cast("Mapping[object, object]", value).items()))
        elif isinstance(value, tuple | list):
            parts = [part for part in cast("Iterable[object]", value) if not isinstance(part, m.Narration)]
            self.tokens.append(["parts", len(parts)])
            for part in parts:
                self.write(part)
        else:
            self.tokens.append(value)

    def write_node(self, node: object) -> None:
        assert is_dataclass(node)
        self.tokens.append(type(node).__name__)
        for name in _OF_A_KIND if isinstance(node, Kind) else [field.name for field in fields(node)]:
            value = getattr(node, name)
            is_hidden_local = name == "slot" or (name == "name" and isinstance(node, Entry) and "#" in value)
            if is_hidden_local:
                # Its name has a number that depends on all the rules before it.
                self.write(self._number(value))
            elif name not in _ONLY_PRINTED:
                self.write(value)
        if isinstance(node, Definition):
            for kind in self._kinds:
                self.write(_what_a_kind_says_of(node, kind))

    def _number(self, thing: object) -> int:
        return self._numbers.setdefault(thing, len(self._numbers))


def _what_a_kind_says_of(definition: Definition, kind: Kind) -> object:
    key = definition.key
    match definition:
        case Entry():
            return definition.owner and kind.entries.get(key), kind.modifiers.get(definition.root)
        case m.Action():
            return kind.actions.get(key)
        case m.Effect():
            return kind.effects.get(key)
        case m.Event():
            return kind.handlers.get(key)
        case _:
            return None
