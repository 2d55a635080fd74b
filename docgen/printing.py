"""Chooses the document and the format, and writes the files."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ..grammar import error, suggest
from ..interpreter import Game, LogEntry, Rules, load_rules, open_game
from ..interpreter.files import is_game
from .model import Document

DOCUMENTS = ("reference", "screen", "cards", "sheet", "changes")
FORMATS = {"pdf": ".pdf", "png": ".png", "html": ".html", "markdown": ".md", "homebrewery": ".brew.md"}
Printable = Rules | Game | str | os.PathLike[str]


class Colours(NamedTuple):
    accent: str
    rule: str
    stripe: str
    ruling: str
    example: str
    paper: str


THEMES = {
    "red": Colours("#7a1f16", "#b8893a", "#f3ead6", "#e7eddc", "#e6ebf0", "#fffdf7"),
    "green": Colours("#1f4d33", "#94854a", "#e9efdf", "#f3ecd6", "#e6ebf0", "#fdfef9"),
    "blue": Colours("#1c3a63", "#8a97a8", "#e6ecf3", "#f3ecd6", "#e7eddc", "#fdfeff"),
    "ink": Colours("#000000", "#000000", "#ffffff", "#ffffff", "#ffffff", "#ffffff"),
}
PAPERS = {"a4": (210, 297), "letter": (215.9, 279.4)}


@dataclass(frozen=True)
class Style:
    """`gm` includes the GM's notes: by default only the screen does. `only` is the member or kind for a sheet.

    Without `charts`, no odds are worked out for the reference.
    """

    paper: str = "a4"
    theme: str = "red"
    large: bool = False
    gm: bool | None = None
    only: str | None = None
    charts: bool = True
    templates: str | os.PathLike[str] | None = None


def _choose(value: str, among: Iterable[str], what: str) -> str:
    if value not in among:
        raise error(f'There is no {what} "{value}".', None, suggest(value, among))
    return value


def _opened(source: Printable) -> tuple[Rules, Game | None]:
    if isinstance(source, str | os.PathLike):
        source = open_game(source) if is_game(os.fspath(source)) else load_rules(source)
    return (source.rules, source) if isinstance(source, Game) else (source, None)


def compose(source: Printable, document: str, style: Style) -> Document:
    from . import cards, changes, reference, screen, sheet

    rules, game = _opened(source)
    gm = document == "screen" if style.gm is None else style.gm
    try:
        match _choose(document, DOCUMENTS, "document"):
            case "reference":
                return reference.reference(rules, gm, style.charts)
            case "screen":
                return screen.screen(rules, gm)
            case "cards":
                return cards.cards(rules, gm, game)
            case "sheet":
                return sheet.sheets(rules, gm, game, style.only)
            case _:
                return changes.changes(rules, gm)
    except RecursionError:
        raise error("These rules are nested too deeply to print.") from None


def files_of(document: Document, format: str, style: Style) -> list[bytes]:
    """One file, or for PNG one for each page."""
    from .templating import fill
    from .typesetting import typeset

    folder = Path(style.templates) if style.templates else None
    values: dict[str, Any] = {
        "document": document,
        "anchors": document.anchors,
        "colours": THEMES[_choose(style.theme, THEMES, "theme")],
        "paper": PAPERS[_choose(style.paper, PAPERS, "paper")],
        "ink": style.theme == "ink",
        "large": style.large,
    }
    if _choose(format, FORMATS, "format") in ("pdf", "png"):
        return typeset(fill(f"{document.layout}.typ", folder, **values), png=format == "png")
    text = fill({"html": "page.html", "markdown": "page.md", "homebrewery": "brew.md"}[format], folder, **values)
    return [(text if format == "html" else re.sub(r"\n{3,}", "\n\n", text).strip() + "\n").encode()]


def render(source: Printable, format: str = "pdf", document: str = "reference", style: Style | None = None) -> bytes:
    """A handout of some rules or a game, or of the file that holds them. As PNG, its first page."""
    style = style or Style()
    return files_of(compose(source, document, style), format, style)[0]


def write(
    source: Printable,
    path: str | os.PathLike[str],
    document: str | None = None,
    format: str | None = None,
    style: Style | None = None,
) -> list[Path]:
    """Write a handout in the format that the name's ending picks; or into a folder, a whole pack. Gives the files."""
    style, target = style or Style(), Path(path)
    rules, game = _opened(source)
    if target.is_dir() or os.fspath(path).endswith(("/", "\\")) or not target.suffix:
        documents = [document] if document else [name for name in DOCUMENTS if name != "changes" or rules.parents]
        jobs = {
            name: {
                each: target / f"{name}{FORMATS[each]}"
                for each in ([_choose(format, FORMATS, "format")] if format else ["pdf", "html"])
            }
            for name in documents
        }
    else:
        name = target.name.lower().replace(".htm", ".html").replace(".htmll", ".html")
        by_ending = next((each for each, ending in reversed(FORMATS.items()) if name.endswith(ending)), None)
        if not by_ending and not (format and name.endswith(".txt")):
            raise error(
                f'"{target.name}" does not end in a format that can be printed.',
                None,
                f"End it in {', '.join(FORMATS.values())}.",
            )
        jobs = {document or "reference": {format or by_ending or "": target}}
    made: dict[Path, bytes] = {}
    for name, targets in jobs.items():
        composed = compose(game or rules, name, style)
        for each, file in targets.items():
            pages = files_of(composed, each, style)
            made |= {
                file if number == 1 else file.with_stem(f"{file.stem}-{number}"): page
                for number, page in enumerate(pages, 1)
            }
    return [write_file(file, data) for file, data in made.items()]


def write_file(path: str | os.PathLike[str], data: bytes) -> Path:
    file = Path(path)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
    except OSError as mistake:
        hint = "If it is open in another program, close it there." * isinstance(mistake, PermissionError)
        raise error(f'"{file}" cannot be written: {mistake.strerror}.', None, hint) from None
    return file


def log_markdown(entries: list[LogEntry]) -> str:
    from .templating import fill

    return fill("log.md", None, entries=entries).strip() + "\n"
