"""Exact odds, from the same core that plays the game; and estimates where exact odds are too large.

graph/ weighs dice, and whatever else can be traced as a graph of what depends on what. For the rest, weigher.py carries
every state that a game can be in through the core's statements. A scenario is first cut down for it to what its
measures rest on, by relevance.py and pruning.py.
"""

from typing import TYPE_CHECKING

from ..on_demand import on_demand
from .budget import Allowance, Options, TooMuchWork
from .results import Measure, Odds, RollOdds, Sweep

if TYPE_CHECKING:
    from .actions import action_odds
    from .sweeps import scenario_odds
else:
    __getattr__ = on_demand(__name__, {".actions": ["action_odds"], ".sweeps": ["scenario_odds"]})

__all__ = [
    "Allowance",
    "Measure",
    "Odds",
    "Options",
    "RollOdds",
    "Sweep",
    "TooMuchWork",
    "action_odds",
    "scenario_odds",
]
