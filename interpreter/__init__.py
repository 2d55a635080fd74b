"""Retinue's Python API: load rules, play games, roll dice and weigh odds. docs/python.md shows each in use."""

from typing import TYPE_CHECKING, Any

from ..grammar import Diagnostic, RetinueError
from .files import bundled
from .games import Game, LogEntry, Swap, SwapPlan, edit_game, new_game, open_game
from .games.starters import create
from .loading import load_rules
from .model import Rules
from .rolling import Roll, roll
from .running import NeedsAnswer, Outcome, Refused, run_examples

if TYPE_CHECKING:
    from .odds import Odds, Sweep, action_odds, dice_odds, scenario_odds

__all__ = [
    "Diagnostic",
    "Game",
    "LogEntry",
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
    "action_odds",
    "bundled",
    "create",
    "dice_odds",
    "edit_game",
    "load_rules",
    "new_game",
    "open_game",
    "roll",
    "run_examples",
    "scenario_odds",
]


def __getattr__(name: str) -> Any:
    """The odds engine, and the parser with it, are loaded only for those who ask."""
    if name not in __all__:
        raise AttributeError(name)
    from . import odds

    return getattr(odds, name)
