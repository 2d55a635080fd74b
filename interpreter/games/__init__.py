"""Game files: reading, changing, saving, and their history."""

from typing import TYPE_CHECKING

from ..on_demand import on_demand

if TYPE_CHECKING:
    from .game import Game, edit_game, new_game, open_game
    from .history import LogEntry
else:
    __getattr__ = on_demand(
        __name__, {".game": ["Game", "edit_game", "new_game", "open_game"], ".history": ["LogEntry"]}
    )

__all__ = ["Game", "LogEntry", "edit_game", "new_game", "open_game"]
