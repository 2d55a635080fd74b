"""The commands that play a game."""

import re
from collections.abc import Generator, Sequence
from contextlib import contextmanager

import click

from ... import interpreter
from ...grammar import Diagnostic, fold, printable
from ...interpreter import Game, Outcome
from .base import (
    can_prompt,
    cli,
    dice_option,
    dry_run_option,
    emit,
    json_option,
    numbers_option,
    one_source_of_dice,
    prompt_for,
    say,
    seed_option,
    split_settings,
    tell_of,
)
from .completion import actions_and_asks, games, members, members_and_fields

force_option = click.option("--force", is_flag=True, help="Go past whatever the rules would refuse.")


@contextmanager
def playing(path: str, dry_run: bool) -> Generator[Game]:
    """The game, which is saved afterwards. Whatever is amiss in it is only a warning here."""
    if dry_run:
        yield warned(interpreter.open_game(path))
    else:
        with interpreter.edit_game(path) as game:
            yield warned(game)


def warned(game: Game) -> Game:
    broken = (each._replace(severity="warning") for each in game.state.unmet().values() if each.severity == "error")
    tell_of([*game.state.warnings, *broken])
    return game


def report(outcome: Outcome, as_json: bool, dry_run: bool) -> None:
    tell_of(Diagnostic(warning, severity="warning") for warning in outcome.warnings)
    if as_json:
        emit(outcome.to_json() | {"saved": not dry_run})
    else:
        say(str(outcome) + "\nThis was a dry run, so nothing was saved." * dry_run, colour="cyan")


def _bonuses(_: click.Context, __: click.Parameter, given: Sequence[str]) -> list[tuple[int, str]]:
    found: list[tuple[int, str]] = []
    for text in given:
        if not (parts := re.fullmatch(r"\s*([-+]?)\s*([0-9]{1,15})(?:\s+(.*))?", text.replace("−", "-"))):
            raise click.BadParameter('write a number and its reason, like "+2 bless".')
        found.append((int(parts[1] + parts[2]), printable(parts[3] or "")))
    return found


bonus_option = click.option(
    "--bonus",
    "bonuses",
    multiple=True,
    callback=_bonuses,
    metavar='"+2 bless"',
    help="A one-off bonus, with its reason.",
)


@cli.command()
@click.argument("game", shell_complete=games)
@click.argument(
    "words", nargs=-1, required=True, metavar="[NAME] ACTION|EVENT [ASK=VALUE]...", shell_complete=actions_and_asks
)
@dice_option
@seed_option
@bonus_option
@numbers_option("--total", "totals", metavar="17", help="The total that a player announces, in place of faces.")
@force_option
@dry_run_option
@json_option
def do(
    game: str,
    words: Sequence[str],
    dice: list[int] | None,
    seed: int | None,
    bonuses: list[tuple[int, str]],
    totals: list[int] | None,
    force: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Have a member do an action, or tell everyone of an event.

    \b
    Examples:
      retinue do game.yaml encounter-starts
      retinue do game.yaml Ada status-check Healing=60 --dice 6
    """
    plain, answers = split_settings(words)
    if not plain:
        raise click.UsageError("Name an action or an event.")
    one_source_of_dice(dice, seed)
    with playing(game, dry_run) as opened:
        name, deed = who_does_what(opened, plain)
        prompt = prompt_for if can_prompt() else None
        outcome = opened.do(
            name,
            deed,
            answers,
            dice=dice,
            seed=seed,
            bonuses=bonuses,
            totals=totals or (),
            force=force,
            dry_run=dry_run,
            prompt=prompt,
        )
    report(outcome, as_json, dry_run)


def who_does_what(game: Game, words: list[str]) -> tuple[str | None, str]:
    """Split the words into a member's name and an action or event. Either may be several words without quotes."""
    whole = " ".join(words)
    if game.rules.events(whole):
        return None, whole
    for count in range(len(words), 0, -1):
        if fold(name := " ".join(words[:count])) in game.world.members:
            if count == len(words):
                raise click.UsageError(
                    f'Say what {printable(name)} does. "retinue list" with the rules\' name shows the actions.'
                )
            return name, " ".join(words[count:])
    return (None, whole) if len(words) == 1 else (words[0], " ".join(words[1:]))


@cli.command()
@click.argument("game", shell_complete=games)
@click.argument("time", nargs=-1, required=True)
@dice_option
@seed_option
@dry_run_option
@json_option
def wait(
    game: str, time: Sequence[str], dice: list[int] | None, seed: int | None, dry_run: bool, as_json: bool
) -> None:
    """Move the clock on.

    \b
    Example:
      retinue wait game.yaml "1 week"
    """
    one_source_of_dice(dice, seed)
    with playing(game, dry_run) as opened:
        outcome = opened.wait(" ".join(time), dice=dice, seed=seed, dry_run=dry_run)
    report(outcome, as_json, dry_run)


def _settings(words: Sequence[str]) -> dict[str, object]:
    plain, settings = split_settings(words)
    if plain:
        raise click.UsageError(
            f'"{printable(plain[0])}" is not FIELD=VALUE. Put quotes around one with spaces: "Current LV=3".'
        )
    return settings


@cli.command("set")
@click.argument("game", shell_complete=games)
@click.argument("name", shell_complete=members)
@click.argument("values", nargs=-1, required=True, metavar="FIELD=VALUE...", shell_complete=members_and_fields)
@force_option
@dry_run_option
@json_option
def set_values(game: str, name: str, values: Sequence[str], force: bool, dry_run: bool, as_json: bool) -> None:
    """Change a member's fields, or start or end an effect.

    \b
    Examples:
      retinue set game.yaml Ada Level=13 LP-=2
      retinue set game.yaml Bo "Cover=for 3 rounds"
    """
    settings = _settings(values)
    with playing(game, dry_run) as opened:
        outcome = opened.set(name, settings, force=force, dry_run=dry_run)
    report(outcome, as_json, dry_run)


@cli.command()
@click.argument("game", shell_complete=games)
@click.argument("kind")
@click.argument("name")
@click.argument("values", nargs=-1, metavar="[FIELD=VALUE]...")
@click.option("--count", type=click.IntRange(1), help="Add several, numbered.")
@force_option
@dry_run_option
@json_option
def add(
    game: str, kind: str, name: str, values: Sequence[str], count: int | None, force: bool, dry_run: bool, as_json: bool
) -> None:
    """Add a member, of a kind or a preset.

    \b
    Example:
      retinue add game.yaml Ally Cyra AC=17
    """
    settings = _settings(values)
    with playing(game, dry_run) as opened:
        outcome = opened.add(kind, name, settings, count=count, force=force, dry_run=dry_run)
    report(outcome, as_json, dry_run)


@cli.command()
@click.argument("game", shell_complete=games)
@click.argument("name", shell_complete=members)
@dry_run_option
@json_option
def remove(game: str, name: str, dry_run: bool, as_json: bool) -> None:
    """Take a member out of the game.

    \b
    Example:
      retinue remove game.yaml Bo
    """
    with playing(game, dry_run) as opened:
        outcome = opened.remove(name, dry_run=dry_run)
    report(outcome, as_json, dry_run)


@cli.command()
@click.argument("game", shell_complete=games)
@click.argument("name", required=False, shell_complete=members)
@click.argument("term", nargs=-1, shell_complete=members_and_fields)
@json_option
def show(game: str, name: str | None, term: Sequence[str], as_json: bool) -> None:
    """Show values, pools and effects; or how one value came about.

    \b
    Examples:
      retinue show game.yaml
      retinue show game.yaml Ada AC
    """
    opened = warned(interpreter.open_game(game))
    if name is not None and term:
        reason = opened.explain(name, " ".join(term))
        return emit(reason.to_json()) if as_json else say("\n".join(reason.lines()))
    sheets = opened.show_all() if name is None else [opened.show(name)]
    if as_json:
        return emit(
            {
                "rules": opened.rules.title,
                "clock": opened.clock,
                "cast": {sheet.name: sheet.to_json() for sheet in sheets},
            }
        )
    say(f"{opened.rules.title}" + (f", after {opened.clock}" if opened.world.clock else ""), colour="cyan")
    say("\n".join(line for sheet in sheets for line in ("", *sheet.lines())) or "Nobody is in this game yet.")


@cli.command(context_settings={"ignore_unknown_options": True})
@click.argument("expression", nargs=-1, required=True, metavar="DICE")
@dice_option
@seed_option
@json_option
def roll(expression: Sequence[str], dice: list[int] | None, seed: int | None, as_json: bool) -> None:
    """Roll dice once, and show their faces.

    \b
    Example:
      retinue roll "4d6kh3 + 2"
    """
    one_source_of_dice(dice, seed)
    result = interpreter.roll(" ".join(expression), dice=dice, seed=seed)
    return emit({"total": result.total, "faces": result.faces, "text": str(result)}) if as_json else say(str(result))
