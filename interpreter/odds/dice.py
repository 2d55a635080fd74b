"""The odds of a dice expression."""

from __future__ import annotations

from typing import Unpack

from ..analysis import check_dice as check_dice  # Every question here needs the parser, so it is loaded at once.
from ..core import primitives as p
from ..core.footprint import Footprints, walk
from ..model import Rules
from ..rolling import read_dice
from ..runtime import World
from ..runtime.compiler import code_of
from .answering import answer
from .budget import Budget, Options, allowance_for
from .graph.formulas import FormulaTracer
from .graph.solver import Solver
from .pools import PoolOdds
from .results import NEGLIGIBLE, Measure, Odds
from .simulation import Simulated


def dice_odds(text: str, **options: Unpack[Options]) -> Odds:
    """The odds of a dice expression, as the one measure "Total"."""
    function, world = read_dice(text), World(Rules(()))
    expression = function.body.result
    exploding = sum(isinstance(part, p.Roll) and part.explodes for part, _ in walk([expression]))

    def exact(budget: Budget) -> Odds:
        pools = PoolOdds(options.get("depth"), NEGLIGIBLE / max(1, exploding))
        tracer = FormulaTracer(world, Solver(pools, budget), Footprints(), {})
        totals = tracer.odds(tracer.value(expression))
        return Odds(text, {"Total": Measure("Total", *totals)}, cut_off=pools.cut_off * exploding)

    def estimate(simulated: Simulated[int]) -> dict[str, Measure]:
        return {"Total": Measure("Total", simulated.counts, simulated.trials, trials=simulated.trials)}

    return answer(text, exact, world, lambda: code_of(function)(world), estimate, options, allowance_for(options))
