"""The commands that show rules to others: on paper, and in the browser."""

import signal
import sys
import time
from pathlib import Path
from typing import Any

import click

from ... import interpreter
from ...grammar import RetinueError
from ...interpreter.files import is_game
from .base import cli, emit, json_option, say, tell_of
from .completion import rulesets


def _choice(*names: str) -> click.Choice[str]:
    return click.Choice(names, case_sensitive=False)


@cli.command("print")
@click.argument("source", metavar="RULES|GAME", shell_complete=rulesets)
@click.argument("only", required=False, metavar="[NAME]")
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="FILE|FOLDER",
    help="A .pdf, .png, .html, .md or .brew.md file; or a folder for a whole pack.",
)
@click.option(
    "--as",
    "document",
    type=_choice("reference", "screen", "cards", "sheet", "changes"),
    help="The document; the reference by default.",
)
@click.option(
    "--format",
    type=_choice("pdf", "png", "html", "markdown", "homebrewery"),
    help="For a pack; PDF and HTML by default.",
)
@click.option("--paper", type=_choice("a4", "letter"), default="a4", show_default=True)
@click.option(
    "--theme", type=_choice("red", "green", "blue", "ink"), default="red", show_default=True, help='"ink" saves ink.'
)
@click.option("--large", is_flag=True, help="Large print.")
@click.option(
    "--gm/--players", default=None, help="With or without the GM's notes. Only the screen has them by default."
)
@click.option("--templates", metavar="FOLDER", help="Your own templates, in place of those of the same name.")
@click.option("--watch", is_flag=True, help="Print again each time that a file is saved.")
@json_option
def print_handout(
    source: str, output: str, document: str | None, format: str | None, watch: bool, as_json: bool, **style: Any
) -> None:
    """Print a handout. NAME picks the member or kind for a sheet.

    \b
    Examples:
      retinue print leadership -o leadership.pdf
      retinue print game.yaml Ada -o ada.pdf
      retinue print minions -o pack/ --paper letter
    """
    from ... import docgen

    if style["only"] and document not in (None, "sheet"):
        raise click.UsageError("Only a sheet is printed for one member or kind.")
    watched = {Path(name) for name in source.split(",")}

    def print_once() -> None:
        opened = interpreter.open_game(source) if is_game(source) else interpreter.load_rules(source)
        watched.update(map(Path, (opened.rules if isinstance(opened, interpreter.Game) else opened).files))
        written = docgen.write(opened, output, "sheet" if style["only"] else document, format, docgen.Style(**style))
        return (
            emit({"wrote": list(map(str, written))}) if as_json else say("\n".join(f"Wrote {file}" for file in written))
        )

    def stamps() -> dict[Path, int]:
        files = [*watched, *(Path(style["templates"]).glob("*") if style["templates"] else ())]
        return {file: file.stat().st_mtime_ns for file in files if file.is_file()}

    if not watch:
        return print_once()
    say("Watching for changes. Press Ctrl+C to stop.", err=True)
    while True:
        before = stamps()
        try:
            print_once()
        except RetinueError as mistake:
            tell_of(mistake.diagnostics)
            watched.update(Path(each.span.source.name) for each in mistake.diagnostics if each.span)
        seen = stamps() | before
        while _unchanged(stamps, seen):
            time.sleep(0.2)


@cli.command()
@click.argument("start", required=False, metavar="[GAME|RULES]", shell_complete=rulesets)
@click.option("--port", type=click.IntRange(0, 65535), default=8420, show_default=True, help="0 takes any free port.")
@click.option("--no-open", is_flag=True, help="Do not open the browser.")
def serve(start: str | None, port: int, no_open: bool) -> None:
    """Play and write rules in the browser, with the files of this folder.

    \b
    Example:
      retinue serve game.yaml
    """
    from ..web import start_server

    server, address = start_server(start, port)
    say(f"Retinue is at {address}\nPress Ctrl+C to stop.")
    if not no_open:
        import webbrowser

        webbrowser.open(address)
    signal.signal(signal.SIGTERM, lambda _signal, _frame: sys.exit())
    server.run()


def _unchanged(stamps: Any, seen: dict[Path, int]) -> bool:
    """An editor may take a file away for a moment while it saves."""
    try:
        return all(seen.get(file) == stamp for file, stamp in stamps().items())
    except OSError:
        return True
