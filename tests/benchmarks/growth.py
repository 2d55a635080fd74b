"""Each operation on files 1, 10 and 100 times the size of a bundled one."""

from pathlib import Path

from timing import command, report, side_by_side

PART = """
section "Part {n}"
> What the heroes of part {n} can do.
Bar P{n} is 12
kind Hero P{n}:
  Might: number = 2
  HP: pool up to 10 + Might
  Guard is 10 + Might
  +2 to Guard when HP is below 5
table Luck P{n} by d6:
  3 or less: 0
  4 or more: 2
action Strike P{n} for Hero P{n}:
  ask Target: Hero P{n}
  roll d20 + Might against Target's Guard:
    success: lose 1d6 + Luck P{n}[Might] from Target's HP
    failure by 5 or more: lose 1 HP
action Rest P{n} for Hero P{n}:
  require HP is below Bar P{n}
  gain 1d4 HP
example "A blow in part {n}":
  given Ada is a Hero P{n}
  dice show 1
  do Strike P{n} for Ada with Target = Ada
  expect Ada's HP is 11
"""
COMMANDS = [
    "check {rules}",
    "print {rules} -o out.html",
    "print {rules} --as cards -o out.md",
    "print {rules} --as screen -o out.html",
    "print {game} --as sheet -o out.html",
    "diff {rules} {variant}",
    "show {game}",
    "do {game} M0 strike-p0 Target=M0",
    "wait {game} 1 day",
    "odds {game} M0 strike-p0 Target=M0",
    "swap {game} {variant} --dry-run",
]


def rules_times(times):
    """Fifteen parts are about as many lines as a bundled ruleset."""
    name = f"rules{times}.rules"
    Path(name).write_text('ruleset "Large"\n' + "".join(PART.format(n=n) for n in range(15 * times)), encoding="utf-8")
    return name


def files_times(times):
    files = {"rules": rules_times(times), "variant": f"variant{times}.rules", "game": f"game{times}.yaml"}
    Path(files["variant"]).write_text(f'extends "{files["rules"]}"\nreplace Bar P0 is 3\n', encoding="utf-8")
    cast = "".join(f"  M{n}: {{kind: Hero P{n}}}\n" for n in range(6 * times))
    Path(files["game"]).write_text(f"rules: {files['rules']}\ncast:\n{cast}", encoding="utf-8")
    return files


def main():
    sizes = [files_times(times) for times in (1, 10, 100)]
    for number, line in enumerate(COMMANDS):
        one, ten, hundred = side_by_side(
            *(command(line.format(**files), RETINUE_CACHE=f"cache{number}") for files in sizes), runs=1
        )
        figure = f"{one:.2f} s, {ten:.2f} s, {hundred:.2f} s: {ten / one:.1f}x, then {hundred / ten:.1f}x"
        report(line, figure, "12x", max(ten / one, hundred / ten) <= 12)
