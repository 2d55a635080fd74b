"""Whole processes: `do` beside bare imports, after a long history and in a large game, and `odds` beside icepool."""

from pathlib import Path

from printing import first_time
from retinue.interpreter import create, edit_game
from timing import command, faster, python, report, side_by_side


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


def beside_imports():
    create("leadership", "starter.yaml")
    line = "do starter.yaml Ada status-check --dice 19"
    again, first, floor = side_by_side(command(line), first_time(line), python("import lark, yaml"), runs=21)
    for what, ours, goal in [("do, beside importing lark and yaml", again, 1.6), ("do with an empty cache", first, 3)]:
        report(what, f"{ours * 1000:.0f} ms: {ours / floor:.2f}x", f"{goal}x", ours <= goal * floor)


def beside_icepool():
    script = python("import icepool; print(100 @ icepool.d6)")
    ours, theirs = side_by_side(first_time("odds 100d6"), script, runs=21)
    faster("odds 100d6 with an empty cache", ours, "a whole icepool script", theirs, 1)


def main():
    beside_imports()
    beside_icepool()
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
