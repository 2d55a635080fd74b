"""Real mechanics beside icepool: from rules that have been read, from their text, and as a whole process."""

import os
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import mkdtemp

from questions import ICEPOOL, MECHANICS, agree, rules_of
from timing import cold, command, in_turns, python, report, side_by_side

HELPERS = f"import sys; sys.path.append({str(Path(__file__).parent.parent)!r})\nfrom questions import *\n"
IMPORTS = HELPERS + "from retinue.interpreter import analysing, load_rules, scenario_odds\n"
READING = "rules = load_rules('q.rules', texts={Path('q.rules').resolve(): Path('q.rules').read_text()})\n"
WEIGHING = "odds = scenario_odds(rules, 'Q'); answer = weights_in(odds); assert odds.exact"
ANSWER = "{name: chances_in(weights) for name, weights in answer.items()}"
PRINTING = "\nfor die in answer.values(): print(die)"
MEASURES = ("from rules that are read", "from their text", "as a whole process")
# Below this, it does not matter who is faster.
AT_ONCE = 0.005


def times_of(mechanic):
    """Ours and icepool's, for each of the measures."""
    Path("q.rules").write_text(rules_of(mechanic), encoding="utf-8")
    runs = 1 if mechanic.get("slow") else 5
    (weighing, ours), (both, _), (theirs, expected) = in_turns(
        cold(IMPORTS + READING, WEIGHING, ANSWER),
        cold(IMPORTS, READING + WEIGHING, ANSWER),
        cold(HELPERS + ICEPOOL, mechanic["icepool"], ANSWER),
        runs=runs,
    )
    assert agree(mechanic, ours, expected)
    whole = side_by_side(
        lambda: command("odds q.rules Q", RETINUE_CACHE=mkdtemp(dir="."))(),
        python(ICEPOOL + mechanic["icepool"] + PRINTING),
        runs=min(runs, 3),
    )
    return [(weighing, theirs), (both, theirs), whole]


def summarise(found):
    for place, measure in enumerate(MEASURES):
        pairs = {name: times[place] for name, times in found.items()}
        ratios = [theirs / ours for ours, theirs in pairs.values()]
        mean = geometric_mean(ratios)
        figure = f"geometric mean {mean:.1f}x, median {median(ratios):.1f}x, worst {min(ratios):.2f}x"
        report(f"{len(found)} mechanics, {measure}", figure, "2x", mean >= 2)
        if slower := [name for name, (ours, theirs) in pairs.items() if ours > max(theirs, AT_ONCE)]:
            report("  Slower, and over 5 ms", "; ".join(slower))


def main():
    found = {}
    for name, mechanic in MECHANICS.items():
        if mechanic.get("estimated"):
            report(name, "estimated, and so left out")
        elif os.environ.get("ONLY", "") in name:
            found[name] = times_of(mechanic)
            report(name, " | ".join(f"{ours * 1000:6.1f} ms {theirs / ours:5.1f}x" for ours, theirs in found[name]))
    summarise(found)
