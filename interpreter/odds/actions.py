"""The odds of an action in a game as it stands."""

from collections.abc import Iterable, Mapping
from typing import Unpack

from ...grammar import error
from ..core import primitives as p
from ..core.body import Audience
from ..core.data import Member
from ..core.footprint import size_with_calls
from ..dice import TypedDice
from ..games import Game, commands
from ..play import Refused, Turn
from ..play.reasons import Explainer
from ..play.refusals import refused
from ..play.turn import Activity, begin, name_of
from ..runtime import World, values
from ..runtime.running import Piece, with_room
from ..runtime.world import Refusal, TooLong
from .answering import NEGLIGIBLE_FOR_EACH_ROLL, answer
from .budget import STEP, WORK_FOR_A_PRIMITIVE, Budget, Options, allowance_for
from .chances import certain, mapped
from .endings import WORK_FOR_A_CHANGE, Ending, Endings, ending_of
from .graph.solver import Solver
from .packing import PackedWorld
from .pools import PoolOdds
from .results import Measure, Odds
from .simulation import USUAL_TRIALS, Simulated
from .stages import Planner
from .weigher import Weigher

_WATCHING = Audience(at_table=True, watches_rolls=True)
_STEPS_TO_MEASURE_TRIALS = 1_500_000


def action_odds(
    game: Game,
    name: str | None,
    action: str,
    answers: Mapping[str, object] | None = None,
    *,
    bonuses: Iterable[tuple[int, str]] = (),
    force: bool = False,
    **options: Unpack[Options],
) -> Odds:
    """The odds of what `game.do` would do now. The game is not changed. Raises Refused if it always would be."""
    world = game.world
    member = None if name is None else game.member(name)
    activity = commands.find_activity(world, member, action)
    turn = Turn(world, commands.answering(world, activity, answers or {}), bonuses=bonuses, force=force, told=False)
    title = f"{member}: {name_of(activity)}" if member else name_of(activity)
    question = _Question(turn, member, activity, title, options)
    try:
        odds = answer(title, question.exact, world, question.trial, question.estimate, options, allowance_for(options))
    finally:
        world.steps_left = world.most_steps
    return odds._replace(rolls=question.endings.rolls, results=question.endings.results)


class _Question:
    def __init__(self, turn: Turn, member: Member | None, activity: Activity, title: str, options: Options) -> None:
        self._world = turn.world
        self._title = title
        self._pools = PoolOdds(options.get("depth"), NEGLIGIBLE_FOR_EACH_ROLL)
        self._planner = Planner()
        self._statements = self._with_trimming(
            p.Invoke(turn.procedure(member, activity, _WATCHING), (p.Const(member),))
        )
        self._piece = Piece(self._statements, (), ())
        self._first_refusal: Refused | None = None
        self.endings = Endings(self._world, member)
        begin(self._world, turn, TypedDice(()))

    def _with_trimming(self, doing: p.Invoke) -> p.Block:
        program, footprints = values.program(self._world), self._planner.footprints
        pools = values.pools_of_game(self._world)
        if footprints.of(doing).writes & footprints.of_all(program.upkeep.caps(pools)).reads:
            return doing, p.Invoke(program.procedures(_WATCHING).trimming(pools), ())
        return (doing,)

    def exact(self, budget: Budget) -> Odds:
        return with_room(lambda: self._weigh(budget))

    def _weigh(self, budget: Budget) -> Odds:
        budget.spend(size_with_calls(self._statements) * WORK_FOR_A_PRIMITIVE)
        changing = {key for _, key in self._planner.footprints.of_all(self._statements).writes}
        world = PackedWorld(self._world, changing, {})
        weigher = Weigher(world, self._planner, Solver(self._pools, budget))
        stages = self._planner.plan(self._statements, frozenset())
        weigher.forgiving = True
        weights, total = weigher.block(stages, certain(0))
        if not weights:
            weigher.forgiving = False
            try:
                weigher.block(stages, certain(0))
            except Refusal as refusal:
                raise _in_words(world, refusal) from None
        budget.spend(len(weights) * (2 + world.changes_seen * WORK_FOR_A_CHANGE))
        endings, _ = mapped((weights, total), lambda state: ending_of(world, world.changes_in(state)), budget)
        steps = int(budget.left / STEP)
        try:
            measures = self.endings.measures(endings, total, 0, steps)
        except TooLong:
            budget.run_out()
        finally:
            budget.spend(STEP * (steps - max(0, self._world.steps_left)))
        return Odds(self._title, measures, cut_off=self._pools.cut_off)

    def trial(self) -> Ending | None:
        """None if it is refused."""
        world = self._world
        world.in_transaction = True
        try:
            self._piece.run(world, {})
            changes = world.net_changes()
            world.spend(len(changes) * WORK_FOR_A_CHANGE)
            return ending_of(world, changes)
        except Refusal as refusal:
            self._first_refusal = self._first_refusal or _in_words(world, refusal)
            return None
        finally:
            world.rewind()
            world.in_transaction = False

    def estimate(self, simulated: Simulated[Ending | None]) -> dict[str, Measure]:
        endings = {ending: count for ending, count in simulated.counts.items() if ending is not None}
        if self._first_refusal and not endings:
            raise self._first_refusal
        finished = simulated.trials - simulated.unfinished
        steps = _STEPS_TO_MEASURE_TRIALS * max(1, simulated.trials // USUAL_TRIALS)
        try:
            return self.endings.measures(endings, finished, finished, steps)
        except TooLong:
            message = f'"{self._title}" can end in too many ways to work out all that it changes.'
            raise error(message, None, "Ask for fewer trials.") from None


def _in_words(world: World, refusal: Refusal) -> Refused:
    return refused(Explainer(world), refusal.objection)
