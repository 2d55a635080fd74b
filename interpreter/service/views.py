"""A game as a page shows it. Every control comes from the rules."""

from collections.abc import Collection
from typing import NamedTuple

from ...grammar import fold
from ..games import Game
from ..games.commands import find_activity, opening_asks
from ..games.conversion import as_text
from ..games.foresight import asks_with_defaults, certain_refusal
from ..games.showing import Sheet
from ..games.wholes import TITLE
from ..model import Bag, Definition, Quantity, find
from ..play.outcome import THE_GAME, to_json
from ..runtime import Member, values
from .dispatch import Service, version_of
from .playing import written_value
from .printer import Printer
from .terms import Question, actions_of, event_names, question_for

_MOST_PROBLEMS = 20


class Selection(NamedTuple):
    """Which members to show: the first so many of those whose names hold the search."""

    search: str = ""
    most: int = 12


class ValueView(NamedTuple):
    """`written` is what the file holds for it. One that is `prominent` is worth showing at a glance.

    `step` is what a pool's − and + change it by.
    """

    name: str
    text: str
    value: object
    cap: int | None
    written: object
    prominent: bool
    step: str


class ActionButton(NamedTuple):
    """`refusal` is why it would be refused whatever the answers, or ""."""

    name: str
    refusal: str
    section: str
    cost: str


class MemberView(NamedTuple):
    """Requests call it by its `name`, and people by its `title`. `given` are the effects that it has through others."""

    name: str
    title: str
    kind: str
    values: list[ValueView]
    effects: dict[str, str]
    waits: dict[str, str]
    given: list[str]
    known_effects: list[str]
    actions: list[ActionButton]


class GameView(NamedTuple):
    """`cast_size` counts everyone, and `more` says that the search found more than are shown. `uses` are rule files.

    `whole` has the values of the whole game. `turns` is where any fight stands, and `can_go_next` says whether there
    is a next turn. `asking_events` are those that carry values.
    """

    title: str
    clock: str
    events: list[str]
    kinds: list[str]
    problems: list[str]
    cast_size: int
    more: bool
    members: list[MemberView]
    version: str
    uses: list[str]
    whole: MemberView | None
    turns: dict[str, object] | None
    can_go_next: bool
    asking_events: list[str]


def game_view(game: Game, selection: Selection, printer: Printer) -> GameView:
    rules, search = game.rules, fold(selection.search)
    found = [member for member in game.world if search in fold(member.name)]
    turns, order = game.turns, rules.turn_order
    return GameView(
        title=rules.title,
        clock=game.clock if game.world.clock else "",
        events=list(dict.fromkeys(event_names(rules))),
        kinds=list(rules.kinds),
        problems=[problem.message for problem in game.problems()[:_MOST_PROBLEMS]],
        cast_size=len(game.world.members),
        more=len(found) > selection.most,
        members=[_member_view(game, member, printer) for member in found[: selection.most]],
        version=version_of(game.text),
        uses=list(rules.files),
        whole=_whole_view(game, printer) if game.world.wholes else None,
        turns=turns and turns.to_json(),
        can_go_next=order is not None and (turns is not None or order.opens is None),
        asking_events=[event.name for ruleset in rules.rulesets for event in ruleset.events.values() if event.asks],
    )


def _whole_view(game: Game, printer: Printer) -> MemberView:
    return MemberView(THE_GAME, TITLE, "", _value_views(game, None, game.show(None), printer), {}, {}, [], [], [])


def _member_view(game: Game, member: Member, printer: Printer) -> MemberView:
    sheet, kind = game.show(member.name), member.kind
    buttons: list[ActionButton] = []
    for action in actions_of(game.world, member):
        text = printer.action_text(game.rules, action)
        buttons.append(ActionButton(action.name, certain_refusal(game.world, member, action), text.section, text.cost))
    return MemberView(
        name=member.name,
        title=member.name,
        kind=kind.name,
        values=_value_views(game, member, sheet, printer),
        effects=sheet.effects,
        waits={name: text for name, text in sheet.waits.items() if not _is_only_a_mark(member, name)},
        given=sheet.given,
        known_effects=[effect.name for effect in kind.effects.values()],
        actions=buttons,
    )


def _value_views(game: Game, member: Member | None, sheet: Sheet, printer: Printer) -> list[ValueView]:
    changing = printer.changing_values(game.rules)
    terms = [term for term, entry in sheet.entries.items() if not entry.quiet]
    return [_value_view(member or game.find_value(None, term)[0], sheet, term, changing) for term in terms]


def _value_view(member: Member, sheet: Sheet, term: str, changing: Collection[Definition]) -> ValueView:
    value, entry = sheet.values[term], sheet.entries[term]
    is_telling = entry.key in member.values or entry.root in changing or member.kind.preset or entry.within
    return ValueView(
        name=term,
        text=sheet.spelled(term),
        value=int(value) if isinstance(value, Quantity) else to_json(value),
        cap=sheet.caps.get(term),
        written=written_value(member, entry),
        prominent=bool(value and is_telling),
        step=str(Quantity(1, entry.type.units.units)) if entry.type.units else "1",
    )


def _is_only_a_mark(member: Member, action: str) -> bool:
    """An action that waits on a value always has its mark, which says nothing of whether it can be done now."""
    wait = member.waits[fold(action)]
    return wait.mark is not None and wait.seconds_left is None and wait.until is None


class ViewGame(NamedTuple):
    game: str
    selection: Selection = Selection()

    def answer(self, service: Service) -> GameView:
        return game_view(service.open_game(self.game), self.selection, service.printer)


class ValueForm(NamedTuple):
    """How a value came about, and how to ask for another if it can be set."""

    lines: list[str]
    input: Question | None


class ViewValue(NamedTuple):
    game: str
    member: str
    term: str

    def answer(self, service: Service) -> ValueForm:
        game = service.open_game(self.game)
        lines = game.explain(self.member, self.term).lines()
        _, entry = game.find_value(self.member, self.term)
        return ValueForm(lines, question_for(entry, game) if entry and entry.stored else None)


class ActionForm(NamedTuple):
    """`rules` is the action as a handout has it, and `asks` are those that come before any roll."""

    refusal: str
    rules: list[str]
    rolls: bool
    asks: list[Question]


class ViewAction(NamedTuple):
    game: str
    member: str
    action: str

    def answer(self, service: Service) -> ActionForm:
        game = service.open_game(self.game)
        member = game.member(self.member)
        action = find(self.action, member.kind.actions, f'{member} has no action "{self.action}".')
        defaults = asks_with_defaults(game.world, member, action)
        asks = [question_for(ask, game)._replace(default=_as_typed(default)) for ask, default in defaults]
        text = service.printer.action_text(game.rules, action)
        return ActionForm(certain_refusal(game.world, member, action), list(text.lines), text.rolls, asks)


def _as_typed(value: object) -> object:
    """For a control, in which an amount or a bag is text."""
    return as_text(value) if isinstance(value, Quantity | Bag) else to_json(value)


class EventForm(NamedTuple):
    """`members` are those who can be told of it."""

    asks: list[Question]
    members: list[str]


class ViewEvent(NamedTuple):
    game: str
    event: str

    def answer(self, service: Service) -> EventForm:
        game = service.open_game(self.game)
        questions: dict[str, Question] = {}
        for ask in opening_asks(find_activity(game.world, None, self.event)):
            default = values.peek(game.world, ask.value, {}) if ask.value else None
            questions.setdefault(ask.key, question_for(ask, game)._replace(default=_as_typed(default)))
        members = [member.name for member in game.world if fold(self.event) in member.kind.ruleset.events]
        return EventForm(list(questions.values()), members)


class ViewKind(NamedTuple):
    """What to ask for when a member of a kind is added."""

    game: str
    kind: str

    def answer(self, service: Service) -> list[Question]:
        game = service.open_game(self.game)
        entries = game.rules.kind(self.kind).entries.values()
        fields = [entry for entry in entries if entry.sort == "field" and not (entry.quiet or entry.within)]
        return [question_for(entry, game) for entry in fields]
