"""Exact odds, from the same evaluator that plays the game; and estimates where exact odds are too large."""

from .questions import Options, action_odds, dice_odds, scenario_odds
from .results import Measure, Odds, Sweep

__all__ = ["Measure", "Odds", "Options", "Sweep", "action_odds", "dice_odds", "scenario_odds"]
