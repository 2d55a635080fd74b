"""The commands that compare and weigh rules."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ... import interpreter
from ...grammar import error, fold, limits
from ...interpreter import Game, Rules
from ...interpreter.files import is_game
from .base import cli, emit, json_option, say, seed_option, split_settings
from .completion import rulesets
from .playing import bonus_option, warned, who_does_what


def _rules_in(name: str) -> Rules:
    return interpreter.open_game(name).rules if is_game(name) else interpreter.load_rules(name)


@cli.command()
@click.argument("old", metavar="RULES", shell_complete=rulesets)
@click.argument("new", metavar="RULES", shell_complete=rulesets)
@json_option
def diff(old: str, new: str, as_json: bool) -> None:
    """Say what differs between two sets of rules.

    \b
    Example:
      retinue diff leadership leadership-steadfast
    """
    from ...docgen import changes

    found = changes.diff(_rules_in(old), _rules_in(new))
    return emit(found.to_json()) if as_json else say("\n".join(found.lines()), colour="cyan")


def _swept(text: object) -> object:
    """One value, or several as 10..20 or 10,15,20."""
    if reach := re.fullmatch(r"\s*(-?\d{1,15})\s*(?:\.\.|to)\s*(-?\d{1,15})(?:\s*by\s*([1-9]\d{0,14}))?\s*", str(text)):
        if int(reach[1]) > int(reach[2]):
            raise click.UsageError(f"Write the lower number first: {reach[2]}..{reach[1]}.")
        return range(int(reach[1]), int(reach[2]) + 1, int(reach[3] or 1))[: limits.SWEEP + 1]
    return str(text).split(",")


def _show_progress(part: float) -> None:
    click.echo(f"\rSimulating: {min(part, 1):4.0%}", err=True, nl=False)


@cli.command(context_settings={"ignore_unknown_options": True})
@click.argument(
    "words",
    nargs=-1,
    required=True,
    metavar="DICE | RULES SCENARIO [NAME=VALUES]... | GAME NAME ACTION [ASK=VALUE]...",
    shell_complete=rulesets,
)
@click.option("--vs", metavar="RULES", shell_complete=rulesets, help="Other rules (or other dice) to set beside these.")
@click.option("--depth", type=click.IntRange(0, 1000), help="Further rolls allowed to each exploding die.")
@click.option("--trials", type=click.IntRange(1, 10**9), help="Simulate so many times, in place of exact odds.")
@seed_option
@bonus_option
@click.option("-o", "--output", metavar="FILE", help="Write to a .csv or .svg file.")
@click.option("--csv", "as_csv", is_flag=True, help="Report as CSV.")
@json_option
def odds(
    words: Sequence[str],
    vs: str | None,
    output: str | None,
    bonuses: list[tuple[int, str]],
    as_csv: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Give the exact odds of dice, of a scenario, or of an action in a game.

    NAME=VALUES sets or sweeps a scenario's value or a fixed number of the rules: Score=20, Score=10..20, DC=12,15.

    \b
    Examples:
      retinue odds 4d6kh3
      retinue odds leadership "six fights" Score=20 --vs leadership-steadfast
      retinue odds game.yaml Ada status-check
    """
    import random

    from ...docgen import figures, write_file

    if output and Path(output).suffix.lower() not in (".csv", ".svg"):
        raise click.UsageError("The file's name ends in .csv or .svg.")
    options["seed"] = random.randrange(10**6) if options["seed"] is None else options["seed"]
    options["progress"] = _show_progress if sys.stderr.isatty() else None
    first = words[0]
    names_rules = (
        fold(first.partition(",")[0]) in map(fold, interpreter.bundled())
        or ".rules" in first.lower()
        or (first.isalpha() and len(first) > 2)
    )
    if is_game(first) or names_rules:
        plain, values = split_settings(words[1:])
        game = warned(interpreter.open_game(first)) if is_game(first) else None
        rules = game.rules if game else interpreter.load_rules(first)
        scenarios = [story.name for ruleset in rules.rulesets for story in ruleset.scenarios.values()]
        if not plain:
            known = ", ".join(scenarios) or "there are none yet"
            raise click.UsageError(f"Name {'a member and an action, or ' * bool(game)}a scenario: {known}.")
        sides = [rules, *([interpreter.load_rules(vs)] if vs else [])]
        series = [side.title for side in sides]
        if game and fold("".join(plain)) not in map(fold, scenarios):
            games = [game, *([_swapped(game, vs)] if vs else [])]
            results = [
                interpreter.action_odds(each, *who_does_what(each, plain), values, bonuses=bonuses, **options)
                for each in games
            ]
        else:
            _refuse_bonuses(bonuses)
            swept = {name: _swept(value) for name, value in values.items()}
            results = [interpreter.scenario_odds(side, " ".join(plain), swept, **options) for side in sides]
    else:
        _refuse_bonuses(bonuses)
        series = [" ".join(words), *([vs] if vs else [])]
        results = [interpreter.dice_odds(text, **options) for text in series]
    if options["progress"] and not all(result.exact for result in results):
        click.echo("\r" + " " * 20 + "\r", err=True, nl=False)
    if output:
        text = (
            figures.as_svg(results, series)
            if output.lower().endswith(".svg")
            else "\ufeff" + figures.as_csv(results, series)
        )
        say(f"Wrote {write_file(output, text.encode())}", err=as_json)
    if as_json:
        emit(results[0].to_json() | ({"vs": {"rules": series[1], **results[1].to_json()}} if vs else {}))
    elif as_csv and not output:
        say(figures.as_csv(results, series).rstrip("\n"))
    elif not output:
        say(figures.as_text(results, series), colour="cyan")


def _refuse_bonuses(bonuses: list[tuple[int, str]]) -> None:
    if bonuses:
        raise click.UsageError("--bonus is only for an action in a game.")


def _swapped(game: Game, rules: str) -> Game:
    """A copy of the game in memory, under other rules."""
    copy = Game(game.text, folder=game.folder)
    if needs := copy.swap(rules).needs:
        raise error(f"Those rules need {needs[0][0]}'s {needs[0][1].name}, which this game does not have.")
    return copy
