"""All that a handout learns by playing the rules: values, sample members, examples and odds."""

from collections.abc import Generator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from ..grammar import RetinueError
from ..interpreter import Game, Rules
from ..interpreter.core.data import ACTOR
from ..interpreter.core.rolls import verdict
from ..interpreter.english.lasting import having
from ..interpreter.english.words import band_label
from ..interpreter.games.showing import Sheet, sheet_of
from ..interpreter.model import Action, Chart, Effect, Kind, Ruleset, Script
from ..interpreter.model import nodes as m
from ..interpreter.odds import Allowance
from ..interpreter.play.examples import ExamplePlayer, SharedSteps
from ..interpreter.play.samples import sample
from ..interpreter.runtime import Member, World, values
from .own_dice import with_own_dice

if TYPE_CHECKING:
    from ..interpreter import Odds, Sweep

# One chart may have all of a handout's work.
_ODDS_SECONDS = 30
# In units of work. It lets a sheet for each of many members have its chances.
_WORK_FOR_AN_ACTION = 5_000


class WorkLeft(NamedTuple):
    exact: float
    simulation: float


class Effort:
    """The playing and weighing that one document may do in all, so that no rules can keep it busy for long."""

    def __init__(self) -> None:
        self.examples = SharedSteps()
        whole = Allowance()
        self.odds_left = WorkLeft(whole.exact, whole.simulation)

    @contextmanager
    def for_odds(self) -> Generator[Allowance]:
        allowance = Allowance()
        allowance.exact, allowance.simulation = self.odds_left
        try:
            yield allowance
        finally:
            self.odds_left = WorkLeft(allowance.exact, allowance.simulation)


class Evaluator:
    def __init__(self, world: World, member: Member | None = None) -> None:
        self._world = world
        self._scope = {ACTOR: member} if member else {}

    def value(self, formula: m.Formula) -> object:
        """None if it cannot be worked out."""
        return values.peek(self._world, formula, self._scope)


def fixed_values(ruleset: Ruleset) -> Evaluator:
    """For formulas that are the same in every game."""
    return Evaluator(World(Rules((ruleset,))))


class Subject(NamedTuple):
    """A member, as things stand. `stated` has the keys of the values that they have been given.

    `game` is None for one who was made only to show a preset.
    """

    kind: Kind
    sheet: Sheet
    stated: set[str]
    evaluator: Evaluator
    game: Game | None


def _subject(world: World, member: Member, game: Game | None) -> Subject:
    sheet = with_own_dice(sheet_of(world, member), world, member)
    return Subject(member.kind, sheet, set(member.values), Evaluator(world, member), game)


def member_of(game: Game, name: str) -> Subject:
    return _subject(game.world, game.member(name), game)


def members_of(game: Game) -> list[Subject]:
    return [_subject(game.world, member, game) for member in game.world]


def wholes_of(game: Game) -> list[Subject]:
    """What `every game:` defines, for each ruleset that has it."""
    return [_subject(game.world, whole, game) for whole in game.world.wholes]


def traits_of(kind: Kind, subject: Subject | None) -> list[Effect]:
    """Those that a member has, or with no member, those that a kind starts with. Quiet ones are left out."""
    held: list[Effect] = []
    for entry in kind.entries.values():
        if (trait := entry.root.trait) and not trait.quiet:
            by_default = isinstance(entry.value, m.Constant) and entry.value.value
            if subject.evaluator.value(having(trait)) if subject else by_default:
                held.append(trait)
    return held


def sample_of(preset: Kind) -> Subject | None:
    """A new member of a preset, if one can be made with nothing more said."""
    if not preset.preset or any(entry.required for entry in preset.entries.values()):
        return None
    try:
        return _subject(*sample(preset), None)
    except RetinueError:
        return None


class PlayedRoll(NamedTuple):
    """A roll with a target."""

    total: int
    target: int
    succeeded: bool
    margin: int


class PlayedStep(NamedTuple):
    """For an `expect`, `values` holds those of its conditions, and of the left side of each comparison."""

    step: m.Step
    faces: tuple[int, ...]
    rolls: tuple[PlayedRoll, ...]
    values: Mapping[m.Formula, object]


def play_example(ruleset: Ruleset, example: Script, shared: SharedSteps) -> list[PlayedStep] | None:
    """None if it cannot be played to its end. An `expect` that fails does not stop it."""
    try:
        player = ExamplePlayer(ruleset, example, shared, traced=True)
        return [_play_step(player, step) for step in example.steps]
    except RetinueError:
        return None


def _play_step(player: ExamplePlayer, step: m.Step) -> PlayedStep:
    if isinstance(step, m.Expect):
        conditions = step.condition.operands if isinstance(step.condition, m.Logic) else (step.condition,)
        wanted = [*conditions, *(each.left for each in conditions if isinstance(each, m.Compare))]
        return PlayedStep(step, (), (), {each: player.known(each) for each in wanted})
    player.play(step)
    rolls: list[PlayedRoll] = []
    for roll in player.rolls:
        if roll.target is not None and roll.lead is not None:
            rolls.append(PlayedRoll(roll.total, roll.target, *verdict(roll.step, roll.lead, roll.band)))
    return PlayedStep(step, tuple(player.faces), tuple(rolls), {})


def chart_odds(rules: Rules, ruleset: Ruleset, chart: Chart, effort: Effort) -> "Odds | Sweep | None":
    """None if it is too much work."""
    from ..interpreter.odds import TooMuchWork, scenario_odds

    alone = Rules((ruleset,), rules.names)
    try:
        with effort.for_odds() as allowance:
            return scenario_odds(alone, chart.name, chart.pinned, seed=0, seconds=_ODDS_SECONDS, allowance=allowance)
    except TooMuchWork:
        return None


def band_chances(
    game: Game, name: str, action: Action, roll: m.Roll, answers: Mapping[str, str], effort: Effort
) -> tuple[Fraction, ...] | None:
    """The chance of each band of an action's roll, if it is made at most once and they are known exactly."""
    from ..interpreter import action_odds

    try:
        with effort.for_odds() as allowance:
            allowance.exact += _WORK_FOR_AN_ACTION
            allowance.simulation = 0
            odds = action_odds(game, name, action.name, answers, force=True, allowance=allowance)
    except RetinueError:
        return None
    measures = [each.bands for each in odds.rolls if each.step is roll]
    if not odds.exact or len(measures) != 1:
        return None
    return tuple(measures[0].chance(band_label(band)) for band in roll.bands)
