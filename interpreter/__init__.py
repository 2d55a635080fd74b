"""Retinue's Python API: load rules, play games and roll dice. docs/python.md shows each in use."""

from ..grammar import Diagnostic, RetinueError
from .files import bundled
from .games import Game, LogEntry, Swap, SwapPlan, edit_game, new_game, open_game
from .games.starters import create
from .loading import load_rules
from .model import Rules
from .rolling import Roll, roll
from .running import NeedsAnswer, Outcome, Refused, run_examples

__all__ = [
    "Diagnostic",
    "Game",
    "LogEntry",
    "NeedsAnswer",
    "Outcome",
    "Refused",
    "RetinueError",
    "Roll",
    "Rules",
    "Swap",
    "SwapPlan",
    "bundled",
    "create",
    "edit_game",
    "load_rules",
    "new_game",
    "open_game",
    "roll",
    "run_examples",
]
