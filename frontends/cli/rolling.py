"""The command that rolls dice, or on a table."""

from collections.abc import Sequence

import click

from ...interpreter.service.dice import RollDice, RollOnTable
from . import completion
from .client import run
from .options import check_one_source_of_dice, dice_option, json_option, seed_option
from .terminal import report


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("expression", nargs=-1, required=True, metavar="DICE|TABLE", shell_complete=completion.tables)
@click.option("--rules", metavar="RULES", shell_complete=completion.rulesets, help="The rules that have the table.")
@dice_option
@seed_option
@json_option
def roll(expression: Sequence[str], rules: str | None, dice: list[int] | None, seed: int | None, as_json: bool) -> None:
    """Roll dice once, and show their faces; or roll on a table.

    \b
    Examples:
      retinue roll "4d6kh3 + 2"
      retinue roll Quirk --rules hirelings.rules
    """
    check_one_source_of_dice(dice, seed)
    if rules is not None:
        rolled = run(RollOnTable(rules, " ".join(expression), dice, seed))
        report(as_json, rolled.to_json(), str(rolled))
        return
    result = run(RollDice(" ".join(expression), dice, seed))
    text = str(result)
    report(as_json, {"total": result.total, "faces": result.faces, "text": text}, text)
