"""The command that shows a game's values."""

from collections.abc import Sequence

import click

from ...interpreter.service.showing import Cast, Explain, Show
from . import completion
from .client import run
from .options import json_option
from .terminal import emit, say


@click.command()
@click.argument("game", shell_complete=completion.games)
@click.argument("name", required=False, shell_complete=completion.members_and_game_terms)
@click.argument("term", nargs=-1, shell_complete=completion.terms)
@json_option
def show(game: str, name: str | None, term: Sequence[str], as_json: bool) -> None:
    """Show values, pools and effects; or how one value came about. NAME may be a value of the whole game.

    \b
    Examples:
      retinue show game.yaml
      retinue show game.yaml Ada AC
    """
    shown = run(Explain(game, name, " ".join(term))) if name is not None and term else run(Show(game, name))
    if as_json:
        emit(shown.to_json())
    elif isinstance(shown, Cast):
        _tell_cast(shown, is_everyone=name is None)
    else:
        say("\n".join(shown.lines()))


def _tell_cast(cast: Cast, is_everyone: bool) -> None:
    say(f"{cast.rules}, after {cast.clock}" if cast.has_started else cast.rules, colour="cyan")
    lines: list[str] = []
    if cast.turns:
        lines += ["", *cast.turns.lines()] if is_everyone else [cast.turns.line()]
    for sheet in [cast.game, *cast.sheets] if cast.game else cast.sheets:
        lines += ["", *sheet.lines()]
    if is_everyone and not cast.sheets:
        lines.append("Nobody is in this game yet.")
    say("\n".join(lines))
