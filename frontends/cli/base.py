"""What every command shares: reporting, errors, and reading arguments."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Any

import click

from ...grammar import Diagnostic, RetinueError, fold, printable
from ...interpreter import Refused
from ...interpreter.model import Entry

_MODULES = {
    "books": ("list", "new", "check"),
    "playing": ("show", "do", "wait", "set", "add", "remove", "roll"),
    "history": ("log", "undo", "redo", "swap"),
    "weighing": ("diff", "odds"),
    "printing": ("print", "serve"),
}


class Commands(click.Group):
    """Loads only the module of the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _MODULES.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in [module for module, names in _MODULES.items() if cmd_name in names] or _MODULES:
            import_module(f".{module}", __package__)
        return self.commands.get(cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Noted before any parsing, so that a mistyped command is reported as JSON too.
        ctx.meta["json"] = "--json" in args
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as mistake:
            message = printable(mistake.format_message())
            if ctx.meta.get("json"):
                emit({"refused": False, "errors": [Diagnostic(message).to_json()]})
            raise click.UsageError(message, mistake.ctx) from None
        except RetinueError as mistake:
            if ctx.meta.get("json"):
                errors = [each.to_json() for each in mistake.diagnostics]
                emit({"refused": isinstance(mistake, Refused), "errors": errors})
            if isinstance(mistake, Refused):
                say(str(mistake), colour="yellow", err=True)
            else:
                tell_of(mistake.diagnostics)
            ctx.exit(1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="retinue")
def cli() -> None:
    """Play, weigh and print tabletop rules from one .rules file.

    RULES is a bundled name (see "retinue list") or a .rules file; several joined by commas stack.
    GAME is a .yaml file (see "retinue new").
    """


json_option = click.option("--json", "as_json", is_flag=True, help="Report as JSON.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would happen, and save nothing.")
seed_option = click.option("--seed", type=int, help="Roll the same way each time.")


def _numbers(_: click.Context, __: click.Parameter, given: Sequence[str]) -> list[int] | None:
    words = [word for text in given for word in re.split(r"[\s,;]+", text.replace("−", "-")) if word]
    for word in words:
        if not re.fullmatch(r"[-+]?[0-9]{1,15}", word):
            raise click.BadParameter(f'"{printable(word)}" is not a whole number. Write them like 6,3.')
    return [int(word) for word in words] if given else None


def numbers_option(*names: str, metavar: str, help: str) -> Any:
    return click.option(*names, multiple=True, callback=_numbers, metavar=metavar, help=help)


dice_option = numbers_option("--dice", metavar="6,3", help="The faces rolled at the table, in order.")


def one_source_of_dice(dice: list[int] | None, seed: int | None) -> None:
    if dice is not None and seed is not None:
        raise click.UsageError("Give --dice or --seed, not both.")


def say(text: str, colour: str | None = None, err: bool = False) -> None:
    head, newline, rest = printable(text).partition("\n")
    plain = colour is None or bool(os.environ.get("NO_COLOR"))
    click.echo((head if plain else click.style(head, fg=colour, bold=True)) + newline + rest, err=err)


def emit(data: object) -> None:
    click.echo(json.dumps(data, indent=2))


def tell_of(diagnostics: Iterable[Diagnostic]) -> None:
    shown = list(diagnostics)
    for diagnostic in shown[:50]:
        say(str(diagnostic), colour="red" if diagnostic.severity == "error" else "yellow", err=True)
    if len(shown) > 50:
        say(f"... and {len(shown) - 50:,} more.", err=True)


def split_settings(words: Sequence[str]) -> tuple[list[str], dict[str, object]]:
    """The plain words, and the NAME=VALUE pairs that follow them."""
    plain: list[str] = []
    settings: dict[str, object] = {}
    for word in words:
        name, equals, value = word.partition("=")
        if (settings and not equals) or (equals and not fold(name)):
            raise click.UsageError(
                f'"{printable(word)}" is not NAME=VALUE. Put quotes around one with spaces: "Hot Meal=yes".'
            )
        if name in settings:
            raise click.UsageError(f'"{printable(name)}" is given twice.')
        if equals:
            settings[name] = value.strip()
        else:
            plain.append(word)
    return plain, settings


def can_prompt() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def answer_hint(entry: Entry) -> str:
    """What sort of answer an ask or a field takes."""
    type_ = entry.type
    if type_.scale:
        return (", " if type_.sort == "list" else " | ").join(type_.scale.values)
    if type_.kind:
        return f"{type_.kind.name}, ..." if type_.sort == "list" else type_.kind.name
    return "dice" if entry.dice else {"flag": "yes | no"}.get(type_.sort, type_.sort)


def prompt_for(entry: Entry, so_far: Sequence[str] = (), whose: str = "") -> str:
    if so_far:
        say("\n".join(so_far), err=True)
    question = printable(f"{whose}{entry.name} ({answer_hint(entry)})")
    return click.prompt(question, default=None if entry.required else "", show_default=False, err=True)
