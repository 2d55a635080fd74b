"""The command that gives odds."""

import random
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from ...interpreter import bundled
from ...interpreter.service import RULES_ENDING, fold, is_game
from ...interpreter.service.odds import Comparison, DiceOdds, DrawOdds, Options, RulesOdds
from . import completion
from .client import run
from .options import bonus_option, json_option, seed_option, split_settings
from .progress import ProgressBar
from .terminal import emit, say


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument(
    "words",
    nargs=-1,
    required=True,
    metavar="DICE | RULES SCENARIO [NAME=VALUES]... | GAME NAME ACTION [ASK=VALUE]...",
    shell_complete=completion.rulesets,
)
@click.option(
    "--vs", metavar="RULES", shell_complete=completion.rulesets, help="Other rules (or other dice) to set beside these."
)
@click.option("--depth", type=click.IntRange(0, 1000), help="Further rolls allowed to each exploding die.")
@click.option("--trials", type=click.IntRange(1, 10**9), help="Simulate so many times, in place of exact odds.")
@click.option("--exact", is_flag=True, help="Never estimate: go on for as long as memory allows.")
@seed_option
@bonus_option
@click.option("-o", "--output", metavar="FILE", help="Write to a .csv or .svg file.")
@click.option("--csv", "as_csv", is_flag=True, help="Report as CSV.")
@json_option
def odds(
    words: Sequence[str],
    vs: str | None,
    depth: int | None,
    trials: int | None,
    exact: bool,
    seed: int | None,
    bonuses: list[tuple[int, str]],
    output: str | None,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Give the exact odds of dice, of a scenario, or of an action in a game.

    NAME=VALUES sets or sweeps a scenario's value or a fixed number of the rules: Score=20, Score=10..20, DC=12,15.

    \b
    Examples:
      retinue odds 4d6kh3
      retinue odds leadership "six fights" Score=20 --vs leadership-steadfast
      retinue odds game.yaml Ada status-check
    """
    if output and Path(output).suffix.lower() not in (".csv", ".svg"):
        raise click.UsageError("The file's name ends in .csv or .svg.")
    # Both sides of a comparison are simulated from one seed.
    if seed is None:
        seed = random.randrange(10**6)
    options = Options(depth=depth, trials=trials, exact=exact, seed=seed)
    with ProgressBar() as bar:
        if sys.stderr.isatty():
            options["weighing"] = partial(bar.show, "Weighing")
            options["progress"] = partial(bar.show, "Simulating")
        comparison = run(_request(words, vs, bonuses, options))
    _present(comparison, output, as_csv, as_json)


def _request(
    words: Sequence[str], vs: str | None, bonuses: list[tuple[int, str]], options: Options
) -> DiceOdds | RulesOdds:
    if _names_rules_or_game(words[0]):
        plain, values = split_settings(words[1:])
        return RulesOdds(words[0], plain, values, options, vs, bonuses)
    if bonuses:
        raise click.UsageError("--bonus is only for an action in a game.")
    expression = " ".join(words)
    return DiceOdds([expression, vs] if vs else [expression], options)


def _names_rules_or_game(word: str) -> bool:
    if is_game(word) or RULES_ENDING in word.lower():
        return True
    if fold(word.partition(",")[0]) in map(fold, bundled()):
        return True
    # Any dice but "dF" have a figure in them, so this is likelier to be the name of some rules, misspelt.
    return word.isalpha() and len(word) > 2


def _present(comparison: Comparison, output: str | None, as_csv: bool, as_json: bool) -> None:
    if output:
        from ...docgen import write_file

        say(f"Wrote {write_file(output, _file_text(comparison, output).encode())}", err=as_json)
    if as_json:
        emit(comparison.to_json())
    elif output:
        return
    elif as_csv:
        say(run(DrawOdds(comparison, "csv")).rstrip("\n"))
    else:
        say(run(DrawOdds(comparison, "text")), colour="cyan")
        if comparison.is_empty:
            say('There is nothing to measure. Give its roll some bands, or add a step such as "report Total is ...".')


def _file_text(comparison: Comparison, name: str) -> str:
    if name.lower().endswith(".svg"):
        return run(DrawOdds(comparison, "svg"))
    # Without the mark, Excel does not read it as UTF-8.
    return "\ufeff" + run(DrawOdds(comparison, "csv"))
