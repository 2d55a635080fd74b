"""`retinue do` as a whole process: beside bare imports, after a long history, and in a large game."""

import subprocess
import sys
from pathlib import Path

from retinue.interpreter import create, edit_game
from timing import command, report, side_by_side


def game_with(name, members=0, entries=0):
    create("leadership", name)
    with edit_game(name) as game:
        game.set("Ada", {"Leadership Score": 40})
        if members:
            game.add("Ally", "Extra", {"AC": 12, "Heal": 3}, count=members - 2)
        for _ in range(entries):
            game.wait("1 round")
    return name


def turn(name):
    return command(f"do {name} Ada take-cover --force")


def main():
    create("leadership", "starter.yaml")
    bare = lambda: subprocess.run([sys.executable, "-c", "import lark, yaml"], check=True)  # noqa: E731
    first = side_by_side(command("do starter.yaml Ada take-cover", RETINUE_CACHE="empty"), runs=1)[0]
    ours, floor = side_by_side(command("do starter.yaml Ada status-check --dice 19"), bare, runs=21)
    report(
        "do, beside importing lark and yaml", f"{ours * 1000:.0f} ms: {ours / floor:.2f}x", "2.5x", ours <= 2.5 * floor
    )
    report("do, the first time that its rules are read", f"{first * 1000:.0f} ms: {first / floor:.2f}x")
    short, long = side_by_side(*(turn(game_with(f"log{n}.yaml", entries=n)) for n in (10, 10_000)), runs=21)
    report("do after 10,000 entries, beside 10", f"{long / short:.2f}x", "no longer, within 10%", long < 1.1 * short)
    games = [game_with(f"cast{n}.yaml", members=n) for n in (20, 200, 2000)]
    times = side_by_side(*map(turn, games))
    for small in (0, 1):
        slower, larger = (
            times[small + 1] / times[small],
            Path(games[small + 1]).stat().st_size / Path(games[small]).stat().st_size,
        )
        figure = f"{times[small + 1] * 1000:.0f} ms: {slower:.1f}x, for {larger:.1f}x the file"
        report(
            f"do with {20 * 10 ** (small + 1):,} members, beside a tenth of them",
            figure,
            "no faster than the file",
            slower <= larger,
        )
