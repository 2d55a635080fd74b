"""Answers a question exactly if that is not too much work, and by simulation if it is."""

import random
from collections.abc import Callable
from fractions import Fraction

from ...grammar import Diagnostic, error
from ..runtime import World
from ..runtime.running import with_room
from .budget import WORK_IN_A_SECOND, Allowance, Budget, Options, TooLarge, TooMuchWork, work_for_one
from .results import NEGLIGIBLE, Measure, Odds
from .simulation import Ending, Optimiser, Simulated, simulate

# An action or a scenario may hold many rolls, so each is cut off a thousand times further out than one on its own.
NEGLIGIBLE_FOR_EACH_ROLL = NEGLIGIBLE / 1000
_WORK_TO_BEGIN = 100
_GROWTH = 8
_MOST_WORK = 8_000 * WORK_IN_A_SECOND
_HALF_WAY = 10 * WORK_IN_A_SECOND
_ESTIMATE = "Ask about fewer dice or members, or leave out --exact for an estimate."


def answer(
    title: str,
    exact: Callable[[Budget], Odds],
    world: World,
    trial: Callable[[], Ending],
    estimate: Callable[[Simulated[Ending]], dict[str, Measure]],
    options: Options,
    allowance: Allowance,
    sharers: int = 1,
    optimiser: Optimiser[Ending] | None = None,
) -> Odds:
    """`trial` plays once in the world. `sharers` is how many questions, this one included, are left to be answered."""
    if options.get("exact"):
        return _at_any_length(title, exact, options, allowance)
    if not options.get("trials"):
        work = work_for_one(options, allowance)
        budget = _budget_of(work, options, lambda used: used / work)
        odds = _within(budget, exact)
        allowance.exact -= _WORK_TO_BEGIN + work - budget.left
        if odds:
            return odds
    seed = options.get("seed")
    if seed is None:
        seed = random.randrange(10**6)
    try:
        simulated = with_room(lambda: simulate(title, world, trial, seed, options, allowance, sharers, optimiser))
    except RecursionError:
        raise error("These rules are nested too deeply to run.") from None
    endless = Fraction(simulated.unfinished, simulated.trials)
    measures = estimate(simulated)
    allowance.simulation -= sum(measure.work_to_report() for measure in measures.values())
    return Odds(title, measures, endless, trials=simulated.trials, seed=seed)


def _budget_of(work: float, options: Options, part_done: Callable[[float], float]) -> Budget:
    budget = Budget(work)
    if weighing := options.get("weighing"):
        budget.tell_progress(lambda left: weighing(part_done(work - left)))
    return budget


def _within(budget: Budget, exact: Callable[[Budget], Odds]) -> Odds | None:
    try:
        odds = exact(budget)
        budget.spend(sum(measure.work_to_report() for measure in odds.measures.values()))
    except (TooLarge, RecursionError):
        return None
    return odds


def _at_any_length(title: str, exact: Callable[[Budget], Odds], options: Options, allowance: Allowance) -> Odds:
    """Each try is allowed more work than the last, as a way that leads nowhere is known only by its running out.

    There is no telling how much it will take, so its progress slows as it goes.
    """
    work, spent = work_for_one(options, allowance), 0.0
    while work <= _MOST_WORK:
        budget = _budget_of(work, options, lambda used, spent=spent: 1 - _HALF_WAY / (_HALF_WAY + spent + used))
        if odds := _within(budget, exact):
            return odds
        if not budget.has_run_out:
            raise TooMuchWork(
                Diagnostic(
                    f'"{title}" cannot be exact, as there are too many outcomes to fit in memory.', None, _ESTIMATE
                )
            )
        spent += work - budget.left
        work *= _GROWTH
    raise TooMuchWork(Diagnostic(f'Exact odds of "{title}" would take more than an hour.', None, _ESTIMATE))
