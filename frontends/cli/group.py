"""Finds the command that was typed, and reports its errors."""

from importlib import import_module

import click

from ...interpreter import Diagnostic, RetinueError
from ...interpreter.service import printable
from .terminal import emit

# The module of each command, in the order in which the help lists them.
_MODULES = {
    **dict.fromkeys(("list", "new", "check"), "rules"),
    "show": "showing",
    **dict.fromkeys(("do", "next", "wait", "set", "add", "remove"), "playing"),
    "order": "turns",
    "roll": "rolling",
    **dict.fromkeys(("log", "undo", "redo"), "history"),
    "swap": "swapping",
    "diff": "rules",
    "odds": "odds",
    **dict.fromkeys(("print", "serve"), "printing"),
}


class Commands(click.Group):
    """Loads only the module of the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # For a name that is no command's, all are loaded so that Click can suggest one.
        modules = {_MODULES[cmd_name]} if cmd_name in _MODULES else set(_MODULES.values())
        for module in modules:
            for value in vars(import_module(f".{module}", __package__)).values():
                if isinstance(value, click.Command):
                    self.add_command(value)
        return self.commands.get(cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Noted before any parsing, so that a mistyped command is reported as JSON too.
        ctx.meta["json"] = "--json" in args
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except click.UsageError as mistake:
            message = printable(mistake.format_message())
            if ctx.meta["json"]:
                emit({"refused": False, "errors": [Diagnostic(message).to_json()]})
            raise click.UsageError(message, mistake.ctx) from None
        except RetinueError as mistake:
            from .failures import tell_of_failure

            tell_of_failure(mistake, ctx.meta["json"])
            ctx.exit(1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="retinue")
def cli() -> None:
    """Play, weigh and print tabletop rules from one .rules file.

    RULES is a bundled name (see "retinue list") or a .rules file; several joined by commas stack.
    GAME is a .yaml file (see "retinue new").
    """
