"""The names in some rules, and how to ask for their values."""

from typing import TYPE_CHECKING, NamedTuple

from ..english.words import join
from ..model import Action, Entry, Kind, Rules
from ..model.traversal import asks_in
from ..runtime import Member, World

if TYPE_CHECKING:
    from ..games import Game


class Question(NamedTuple):
    """How to ask for a field or an ask. `takes` says in a few words what sort of answer it is."""

    name: str
    sort: str
    takes: str
    options: list[str]
    required: bool
    default: object = None


def question_for(entry: Entry, game: "Game | None" = None) -> Question:
    """Members are among the options only if there is a game."""
    scale, kind = entry.type.scale, entry.type.kind
    options: list[str] = []
    if scale:
        options = list(scale.values)
    elif kind and game:
        options = [member.name for member in game.world if member.kind.is_a(kind)]
    return Question(entry.name, _sort(entry), _takes(entry), options, entry.required)


def _sort(entry: Entry) -> str:
    if entry.dice:
        return "dice"
    if entry.type.units:
        return "amount"
    return "bag" if entry.type.repeats else entry.type.sort


def _takes(entry: Entry) -> str:
    sort, scale, kind = entry.type.sort, entry.type.scale, entry.type.kind
    if units := entry.type.units:
        return f"{units.name}, in {join((unit.plural for unit in units.units), 'or')}"
    if scale and entry.type.repeats:
        return f"so many of each {scale.name}, such as 2 {scale.values[0]}"
    if scale:
        separator = ", " if sort == "list" else " | "
        return separator.join(scale.values)
    if kind:
        return f"{kind.name}, ..." if sort == "list" else kind.name
    if entry.dice:
        return "dice"
    return "yes | no" if sort == "flag" else sort


def public_actions(kind: Kind) -> list[Action]:
    return [action for action in kind.actions.values() if action.public]


def actions_of(world: World, member: Member) -> list[Action]:
    """Without those of the traits and effects that it lacks."""
    from ..runtime import values

    actions = public_actions(member.kind)
    return [action for action in actions if action.within is None or values.has_effect(world, member, action.within)]


def asks_of(action: Action) -> list[Entry]:
    return list(asks_in(action.steps).values())


def event_names(rules: Rules) -> list[str]:
    return [event.name for ruleset in rules.rulesets for event in ruleset.events.values()]


def table_names(rules: Rules) -> list[str]:
    """Of those that can be rolled on."""
    return [table.name for ruleset in rules.rulesets for table in ruleset.tables.values() if table.dice]


def scenario_names(rules: Rules) -> list[str]:
    return [scenario.name for ruleset in rules.rulesets for scenario in ruleset.scenarios.values()]
