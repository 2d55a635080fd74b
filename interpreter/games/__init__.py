"""Game files: reading, changing, saving, and their history."""

from .game import Game, edit_game, new_game, open_game
from .history import LogEntry

__all__ = ["Game", "LogEntry", "edit_game", "new_game", "open_game"]
