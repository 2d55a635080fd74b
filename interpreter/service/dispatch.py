"""Runs requests, and gives them their files, games and printer."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import TYPE_CHECKING, Protocol, TypeVar

from ...grammar import Diagnostic, RetinueError
from ..files import Files, is_game, using_files
from ..games.storage import GameStore
from ..loading import load_rules
from ..model import Rules

if TYPE_CHECKING:
    from ..games import Game
    from .printer import Printer

Result = TypeVar("Result", covariant=True)


class BadRequest(RetinueError):
    """The request is incomplete or contradicts itself. The rules and the game are not at fault."""

    def __init__(self, message: str) -> None:
        super().__init__(Diagnostic(message))


class Conflict(RetinueError):
    """A file has changed since the sender last saw it."""

    def __init__(self, message: str) -> None:
        super().__init__(Diagnostic(message))


class Request(Protocol[Result]):
    def answer(self, service: Service) -> Result: ...


class Service:
    """Frontends use only `run`. The rest is for the requests.

    `make_printer` is called when one is first needed. `on_warnings` is told of what is amiss in a game but does not
    stop play, before the request goes on.
    """

    def __init__(
        self,
        files: Files,
        games: GameStore,
        make_printer: Callable[[], Printer],
        on_warnings: Callable[[list[Diagnostic]], None] | None = None,
    ) -> None:
        self.files = files
        self._games = games
        self._make_printer = make_printer
        self._on_warnings = on_warnings

    def run(self, request: Request[Result]) -> Result:
        """Raises RetinueError on bad input, and then nothing has changed."""
        with using_files(self.files):
            return request.answer(self)

    @cached_property
    def printer(self) -> Printer:
        return self._make_printer()

    def open_game(self, path: str, check: bool = True) -> Game:
        # Not every request has a game, and their code is slow to load.
        from ..games import open_game

        return open_game(path, check=check, store=self._games)

    def edit_game(self, path: str, dry_run: bool = False) -> AbstractContextManager[Game]:
        """A dry run neither waits for other writers nor saves."""
        from ..games import edit_game

        if dry_run:
            return nullcontext(self.open_game(path, check=False))
        return edit_game(path, store=self._games)

    def open(self, source: str) -> Game | Rules:
        """A game or rules, whichever the name means."""
        return self.open_game(source) if is_game(source) else load_rules(source)

    def rules_in(self, source: str) -> Rules:
        return rules_of(self.open(source))

    def warn(self, message: str) -> None:
        if self._on_warnings:
            self._on_warnings([Diagnostic(message, severity="warning")])

    def warn_about(self, game: Game) -> None:
        if self._on_warnings:
            unmet = [problem for problem in game.state.unmet().values() if problem.severity == "error"]
            self._on_warnings([*game.state.warnings, *(problem._replace(severity="warning") for problem in unmet)])


def rules_of(source: Game | Rules) -> Rules:
    return source if isinstance(source, Rules) else source.rules


def version_of(text: str) -> str:
    """Differs whenever the text of a file does."""
    data = text.encode(errors="replace")
    return f"{len(data)}-{zlib.crc32(data):x}"
