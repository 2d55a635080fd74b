"""The rulesets that one game uses."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TypeVar

from ...grammar import Diagnostic, Span, error, fold, record, suggest
from .nodes import STANDARD_UNITS, Definition, Event, Kind, Ruleset, Script, TurnOrder

Found = TypeVar("Found", bound=Definition)


@record
class Rules:
    """What `load_rules` gives: usually one ruleset, but unrelated ones stay apart and keep their own names.

    `names` and the `parents` that they vary are bundled names or full paths, and `files` all the paths that were read.
    `bundled` names the bundled rulesets among all their layers.
    """

    rulesets: tuple[Ruleset, ...]
    names: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    bundled: tuple[str, ...] = ()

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

    @property
    def turn_order(self) -> TurnOrder | None:
        """A game has one order of turns: that of the first of its rulesets that has any."""
        return next((ruleset.turn_order for ruleset in self.rulesets if ruleset.turn_order), None)

    def events(self, name: str) -> list[Event]:
        """The event of that name in each ruleset that has one."""
        return [event for ruleset in self.rulesets if (event := ruleset.events.get(fold(name)))]

    def scenario(self, name: str) -> Script:
        scenarios = {key: story for ruleset in self.rulesets for key, story in ruleset.scenarios.items()}
        return find(name, scenarios, f'{self.title} has no scenario "{name}".')


def find(
    name: str, among: Mapping[str, Found], message: str, span: Span | None = None, also: Iterable[str] = ()
) -> Found:
    """The definition that a name means, or an error that suggests one."""
    if found := among.get(fold(name)):
        return found
    raise error(message, span, suggest(name, [*(each.name for each in among.values()), *also]))
