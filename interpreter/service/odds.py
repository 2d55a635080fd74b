"""Requests for odds: to be compared and charted, or in brief for the page's buttons and forms.

Games and scenarios are imported where they are used, as the odds of dice should not wait for their code.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from ...grammar import RetinueError, error, fold, limits
from ..english.words import possessive, spell
from ..loading import load_rules
from ..model import Action, Rules
from ..odds import Allowance, Measure, Odds, Options, Sweep
from ..odds.budget import side_by_side
from ..odds.dice import dice_odds
from .dispatch import BadRequest, Service, rules_of
from .printer import FigureFormat, Printer
from .terms import asks_of, public_actions, scenario_names

if TYPE_CHECKING:
    from ..games import Game

_RANGE = re.compile(r"\s*(-?\d{1,15})\s*(?:\.\.|to)\s*(-?\d{1,15})(?:\s*by\s*([1-9]\d{0,14}))?\s*")
# One button may take only one of so many parts of the work that is left.
_BUTTON_PARTS = 10
_MOST_CHOICES = 8
_MOST_MEASURES = 4


class Comparison(NamedTuple):
    """One result, or two side by side. `series` has a label for each."""

    results: Sequence[Odds | Sweep]
    series: Sequence[str]

    @property
    def is_empty(self) -> bool:
        return all(isinstance(result, Odds) and not result.measures for result in self.results)

    def to_json(self) -> dict[str, object]:
        data: dict[str, object] = dict(self.results[0].to_json())
        if len(self.results) > 1:
            data["vs"] = {"rules": self.series[1], **self.results[1].to_json()}
        return data


class DiceOdds(NamedTuple):
    expressions: Sequence[str]
    options: Options

    def answer(self, service: Service) -> Comparison:
        results = side_by_side(self.expressions, lambda text, options: dice_odds(text, **options), self.options)
        return Comparison(results, self.expressions)


class RulesOdds(NamedTuple):
    """The odds of a scenario; or if `source` is a game, perhaps of an action in it. `words` name which, as typed.

    `values` answer an action's asks. For a scenario each may be swept, as 10..20 or 10,15,20. `vs` names other rules.
    """

    source: str
    words: Sequence[str]
    values: Mapping[str, str]
    options: Options
    vs: str | None = None
    bonuses: Sequence[tuple[int, str]] = ()

    def answer(self, service: Service) -> Comparison:
        from ..games import Game

        opened = service.open(self.source)
        if isinstance(opened, Game):
            service.warn_about(opened)
        rules = rules_of(opened)
        scenarios = scenario_names(rules)
        if not self.words:
            what = "a member and an action, or a scenario" if isinstance(opened, Game) else "a scenario"
            raise BadRequest(f"Name {what}: {', '.join(scenarios) or 'there are none yet'}.")
        sides = [rules, load_rules(self.vs)] if self.vs else [rules]
        if isinstance(opened, Game) and fold("".join(self.words)) not in map(fold, scenarios):
            results = self._of_action(opened)
        else:
            results = self._of_scenario(sides)
        return Comparison(results, [side.title for side in sides])

    def _of_action(self, game: Game) -> list[Odds]:
        from ..odds import action_odds
        from .playing import who_does_what

        games = [game, _under_other_rules(game, self.vs)] if self.vs else [game]

        def ask(each: Game, options: Options) -> Odds:
            return action_odds(each, *who_does_what(each, self.words), self.values, bonuses=self.bonuses, **options)

        return side_by_side(games, ask, self.options)

    def _of_scenario(self, sides: list[Rules]) -> list[Odds | Sweep]:
        from ..odds import scenario_odds

        if self.bonuses:
            raise BadRequest("--bonus is only for an action in a game.")
        values = {name: _swept(text) for name, text in self.values.items()}
        name = " ".join(self.words)
        return side_by_side(sides, lambda side, options: scenario_odds(side, name, values, **options), self.options)


def _under_other_rules(game: Game, rules: str) -> Game:
    """A copy of the game, in memory."""
    from ..games import Game

    copy = Game(game.text, folder=game.folder)
    if needs := copy.swap(rules).needs:
        member, entry = needs[0]
        raise error(f"Those rules need {possessive(member)} {entry.name}, which this game does not have.")
    return copy


def _swept(text: str) -> range | list[str]:
    ends = _RANGE.fullmatch(text)
    if not ends:
        return text.split(",")
    low, high, step = int(ends[1]), int(ends[2]), int(ends[3] or 1)
    if low > high:
        raise BadRequest(f"Write the lower number first: {high}..{low}.")
    return range(low, high + 1, step)[: limits.SWEEP + 1]


class DrawOdds(NamedTuple):
    comparison: Comparison
    format: FigureFormat

    def answer(self, service: Service) -> str:
        return service.printer.figure(self.comparison.results, self.comparison.series, self.format)


class ButtonChances(NamedTuple):
    """By member and action, the chance that its first roll with a target succeeds.

    An action that needs one choice gives the range over the choices. One that needs anything more is left out.
    """

    game: str
    members: Sequence[str]

    def answer(self, service: Service) -> dict[str, dict[str, str]]:
        game = service.open_game(self.game)
        found: dict[str, dict[str, str]] = {}
        allowance = Allowance()
        for member in map(game.member, self.members):
            for action in public_actions(member.kind):
                # One that is refused, or cannot be worked out, shows no chance.
                with suppress(RetinueError):
                    if successes := _successes(game, member.name, action, allowance):
                        found.setdefault(member.name, {})[action.name] = _range_text(service.printer, successes)
        return found


def _successes(game: Game, member: str, action: Action, allowance: Allowance) -> list[Measure]:
    from ..odds import action_odds

    found: list[Measure] = []
    for answers in _possible_answers(action):
        with allowance.part(_BUTTON_PARTS) as part:
            odds = action_odds(game, member, action.name, answers, seed=0, allowance=part)
        found += [roll.success for roll in odds.rolls if roll.success][:1]
    return found


def _possible_answers(action: Action) -> list[dict[str, str]]:
    needed = [ask for ask in asks_of(action) if ask.required]
    if not needed:
        return [{}]
    if len(needed) == 1 and (scale := needed[0].type.scale):
        return [{needed[0].name: choice} for choice in scale.values[:_MOST_CHOICES]]
    return []


def _range_text(printer: Printer, successes: list[Measure]) -> str:
    ordered = sorted(successes, key=lambda measure: measure.chance(True))
    low, high = (printer.percentage(measure, measure.weights.get(True, 0)) for measure in (ordered[0], ordered[-1]))
    return low if low == high else f"{low} to {high}"


class Chances(NamedTuple):
    """Each way in which a roll or a result can come out, with its percentage."""

    name: str
    outcomes: list[tuple[str, str]]


class FormChances(NamedTuple):
    """How an action's rolls and results can come out with these answers, even if it would be refused."""

    game: str
    member: str
    action: str
    answers: Mapping[str, object]
    bonuses: Sequence[tuple[int, str]] = ()

    def answer(self, service: Service) -> list[Chances]:
        from ..odds import action_odds

        game = service.open_game(self.game)
        odds = action_odds(game, self.member, self.action, self.answers, bonuses=self.bonuses, force=True, seed=0)
        measures = [*(roll.bands for roll in odds.rolls), *(odds.measures[name] for name in odds.results)]
        shown = [measure for measure in measures if not measure.is_number]
        return [_chances(service.printer, measure) for measure in shown[:_MOST_MEASURES]]


def _chances(printer: Printer, measure: Measure) -> Chances:
    outcomes = [(spell(value), printer.percentage(measure, weight)) for value, weight in measure.weights.items()]
    return Chances(measure.heading, outcomes)
