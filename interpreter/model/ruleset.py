"""A whole ruleset, and the rulesets that one game uses."""

from collections.abc import Iterable, Mapping
from dataclasses import field
from functools import cached_property
from typing import Any, TypeVar

from ...grammar import Diagnostic, Span, error, fold, record, suggest
from ...grammar.lines import Require
from .definitions import Definition, Entry, Event, Kind, Modifier, Passage, Scale, Story, Table

STANDARD_UNITS = {"second": 1, "round": 6, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}
Item = Definition | Passage | Modifier | Require
Found = TypeVar("Found", bound=Definition)


@record
class Section:
    """What is printed under one heading, in order, each with the kind that it belongs to."""

    title: str
    items: list[tuple[Item, Kind | None]] = field(default_factory=list[tuple[Item, Kind | None]])


@record
class Ruleset:
    """One ruleset with all its variants laid over it. `based_on` holds the titles of those under the topmost."""

    title: str
    based_on: tuple[str, ...] = ()
    sections: list[Section] = field(default_factory=list[Section])
    units: dict[str, int] = field(default_factory=lambda: dict(STANDARD_UNITS))
    kinds: dict[str, Kind] = field(default_factory=dict[str, Kind])
    scales: dict[str, Scale] = field(default_factory=dict[str, Scale])
    values: dict[str, Entry] = field(default_factory=dict[str, Entry])
    tables: dict[str, Table] = field(default_factory=dict[str, Table])
    events: dict[str, Event] = field(default_factory=dict[str, Event])
    bonus_types: dict[str, Definition] = field(default_factory=dict[str, Definition])
    rolls: dict[str, Entry] = field(default_factory=dict[str, Entry])
    examples: dict[str, Story] = field(default_factory=dict[str, Story])
    scenarios: dict[str, Story] = field(default_factory=dict[str, Story])
    warnings: list[Diagnostic] = field(default_factory=list[Diagnostic])
    needs: dict[Definition, tuple[Definition, ...]] = field(default_factory=dict[Definition, tuple[Definition, ...]])

    @cached_property
    def items(self) -> list[tuple[Item, Kind | None]]:
        """All that the sections hold, each with its kind."""
        return [pair for section in self.sections for pair in section.items]

    @cached_property
    def cap_inputs(self) -> set[str]:
        """The keys of all the values that any pool's cap rests on."""
        pending = [
            used for kind in self.kinds.values() for pool in kind.pools for used in self.needs.get(pool.root, ())
        ]
        seen: set[Definition] = set()
        while pending:
            if (value := pending.pop()) not in seen:
                seen.add(value)
                pending += self.needs.get(value, ())
        return {value.key for value in seen}

    @property
    def system(self) -> str:
        """The title of the ruleset that all its variants build on."""
        return self.based_on[0] if self.based_on else self.title


@record
class Rules:
    """What `load_rules` gives: usually one ruleset, but unrelated ones stay apart and keep their own names.

    `names` and the `parents` that they vary are bundled names or full paths, and `files` all the paths that were read.
    `bundled` names the bundled rulesets among all their layers.
    `fingerprint` differs whenever the text of any file does. Readers keep what they work out from them in `derived`.
    """

    rulesets: tuple[Ruleset, ...]
    names: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    bundled: tuple[str, ...] = ()
    fingerprint: str = ""
    derived: dict[str, Any] = field(default_factory=dict[str, Any])

    @property
    def title(self) -> str:
        return " and ".join(ruleset.title for ruleset in self.rulesets)

    @property
    def warnings(self) -> list[Diagnostic]:
        return [warning for ruleset in self.rulesets for warning in ruleset.warnings]

    @cached_property
    def units(self) -> dict[str, int]:
        """The first ruleset that restates a unit gives its length on the game's clock."""
        restated = (item for ruleset in reversed(self.rulesets) for item in ruleset.units.items())
        return STANDARD_UNITS | {unit: length for unit, length in restated if length != STANDARD_UNITS.get(unit)}

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        """Kinds by the name that a game uses: one that two rulesets share is `Unit of <title>`."""
        every = [kind for ruleset in self.rulesets for kind in ruleset.kinds.values()]
        keys = [kind.key for kind in every] if len(self.rulesets) > 1 else []
        return {f"{k.name} of {k.ruleset.title}" if keys.count(k.key) > 1 else k.name: k for k in every}

    @cached_property
    def _kinds_by_key(self) -> dict[str, Kind]:
        qualified = {fold(f"{kind.name} of {kind.ruleset.title}"): kind for kind in self.kinds.values()}
        return qualified | {fold(name): kind for name, kind in self.kinds.items()}

    def kind(self, name: str, span: Span | None = None) -> Kind:
        if kind := self._kinds_by_key.get(fold(name)):
            return kind
        if shared := [f'"{full}"' for full, kind in self.kinds.items() if kind.key == fold(name)]:
            raise error(f'More than one of these rulesets has a kind "{name}".', span, f"Write {' or '.join(shared)}.")
        raise error(f'There is no kind or preset "{name}" in {self.title}.', span, suggest(name, self.kinds))

    def events(self, name: str) -> list[Event]:
        """The event of that name in each ruleset that has one."""
        return [event for ruleset in self.rulesets if (event := ruleset.events.get(fold(name)))]

    def scenario(self, name: str) -> Story:
        scenarios = {key: story for ruleset in self.rulesets for key, story in ruleset.scenarios.items()}
        return find(name, scenarios, f'{self.title} has no scenario "{name}".')


def find(
    name: str, among: Mapping[str, Found], message: str, span: Span | None = None, also: Iterable[str] = ()
) -> Found:
    """The definition that a name means, or an error that suggests one."""
    if found := among.get(fold(name)):
        return found
    raise error(message, span, suggest(name, [*(each.name for each in among.values()), *also]))
