"""Game files: reading, changing, saving, and their history."""

from .game import Game, edit_game, new_game, open_game
from .history import LogEntry
from .swapping import Swap, SwapPlan

__all__ = ["Game", "LogEntry", "Swap", "SwapPlan", "edit_game", "new_game", "open_game"]
