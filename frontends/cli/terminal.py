"""Writes to the terminal, and asks questions there."""

import json
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from ...interpreter import Diagnostic
from ...interpreter.service import printable

if TYPE_CHECKING:
    from ...interpreter.service.terms import Question

DRY_RUN_NOTE = "This was a dry run, so nothing was saved."
_MOST_DIAGNOSTICS = 50


def say(text: str, colour: str | None = None, err: bool = False) -> None:
    """The colour is for the first line."""
    head, newline, rest = printable(text).partition("\n")
    if colour and not os.environ.get("NO_COLOR"):
        head = click.style(head, fg=colour, bold=True)
    click.echo(head + newline + rest, err=err)


def emit(data: object) -> None:
    click.echo(json.dumps(data, indent=2))


def report(as_json: bool, data: object, text: str, colour: str | None = None) -> None:
    if as_json:
        emit(data)
    else:
        say(text, colour)


def tell_of(diagnostics: Sequence[Diagnostic]) -> None:
    for diagnostic in diagnostics[:_MOST_DIAGNOSTICS]:
        say(str(diagnostic), colour="red" if diagnostic.severity == "error" else "yellow", err=True)
    if len(diagnostics) > _MOST_DIAGNOSTICS:
        say(f"... and {len(diagnostics) - _MOST_DIAGNOSTICS:,} more.", err=True)


def can_prompt() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def prompt_for(question: "Question", so_far: Sequence[str] = ()) -> str:
    if so_far:
        say("\n".join(so_far), err=True)
    text = printable(f"{question.name} ({question.takes})")
    return click.prompt(text, default=None if question.required else "", show_default=False, err=True)
