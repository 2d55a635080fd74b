"""Retinue's Python API: load rules, play games, roll dice and weigh odds. docs/python.md shows each in use."""

from typing import TYPE_CHECKING

from ..grammar import Diagnostic, RetinueError
from .files import bundled
from .on_demand import on_demand

if TYPE_CHECKING:
    from .games import Game, LogEntry, edit_game, new_game, open_game
    from .games.commands import Unanswered
    from .games.starters import create
    from .games.swapping import Swap, SwapPlan
    from .games.tables import TableRoll, roll_table
    from .loading import load_rules
    from .model import Rules
    from .odds import Measure, Odds, Sweep, action_odds, scenario_odds
    from .odds.dice import dice_odds
    from .play import NeedsAnswer, Outcome, Refused
    from .play.examples import run_examples
    from .rolling import Roll, roll
else:
    __getattr__ = on_demand(
        __name__,
        {
            ".games": ["Game", "LogEntry", "edit_game", "new_game", "open_game"],
            ".games.commands": ["Unanswered"],
            ".games.starters": ["create"],
            ".games.swapping": ["Swap", "SwapPlan"],
            ".games.tables": ["TableRoll", "roll_table"],
            ".loading": ["load_rules"],
            ".model": ["Rules"],
            ".odds": ["Measure", "Odds", "Sweep", "action_odds", "scenario_odds"],
            ".odds.dice": ["dice_odds"],
            ".play": ["NeedsAnswer", "Outcome", "Refused"],
            ".play.examples": ["run_examples"],
            ".rolling": ["Roll", "roll"],
        },
    )

__all__ = [
    "Diagnostic",
    "Game",
    "LogEntry",
    "Measure",
    "NeedsAnswer",
    "Odds",
    "Outcome",
    "Refused",
    "RetinueError",
    "Roll",
    "Rules",
    "Swap",
    "SwapPlan",
    "Sweep",
    "TableRoll",
    "Unanswered",
    "action_odds",
    "bundled",
    "create",
    "dice_odds",
    "edit_game",
    "load_rules",
    "new_game",
    "open_game",
    "roll",
    "roll_table",
    "run_examples",
    "scenario_odds",
]
