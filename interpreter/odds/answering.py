"""Answers a question exactly if that is not too much work, and by simulation if it is."""

import random
from collections.abc import Callable
from fractions import Fraction

from ...grammar import error
from ..runtime import World
from ..runtime.running import with_room
from .budget import Allowance, Budget, Options, TooLarge, work_for_one
from .results import NEGLIGIBLE, Measure, Odds
from .simulation import Ending, Optimiser, Simulated, simulate

# An action or a scenario may hold many rolls, so each is cut off a thousand times further out than one on its own.
NEGLIGIBLE_FOR_EACH_ROLL = NEGLIGIBLE / 1000
_WORK_TO_BEGIN = 100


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
    if not options.get("trials"):
        work = work_for_one(options, allowance)
        budget = Budget(work)
        try:
            odds = exact(budget)
            budget.spend(sum(measure.work_to_report() for measure in odds.measures.values()))
            return odds
        except (TooLarge, RecursionError):
            pass
        finally:
            allowance.exact -= _WORK_TO_BEGIN + work - budget.left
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
