"""Hunts for disagreement between play, odds and print, in generated rulesets.

`python tests/agreement/hunt.py FIRST COUNT` tries that run of seeds. It prints the first disagreement of each sort,
shrunk by Hypothesis, and then how much was compared and how often each construct of the grammar came up.
"""

import argparse
import os
import sys
import tempfile
import time
import traceback
from collections import Counter, defaultdict
from contextlib import chdir
from pathlib import Path

# Run as a script, this file has its own folder on the path, and needs the one above.
if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parent.parent)

from agreement.choosing import case_of, shrunk
from agreement.constructs import all_constructs, constructs_in
from agreement.findings import Findings
from agreement.mattering import constructs_that_matter
from agreement.odds import compare_odds
from agreement.pages import compare_with_a_change
from agreement.playing import rule_file
from agreement.saving import compare_saved
from agreement.sheets import compare_numbers
from agreement.trials import compare_trials
from agreement.trimming import trimmed
from retinue.interpreter import RetinueError, load_rules

CHECKS = {
    "odds": compare_odds,
    "print": compare_with_a_change,
    "sheets": compare_numbers,
    "saving": compare_saved,
    "trials": compare_trials,
}
PROGRESS_EVERY = 1000
# Finding whether a line matters is slow, so that count stops here.
ENOUGH = 10


def examine(case, checks=tuple(CHECKS)):
    """Puts a case through the named checks. It writes rule files in the current folder, and takes them away again."""
    findings = Findings()
    findings.counts["rulesets generated"] += 1
    with rule_file(case.rules) as path:
        try:
            load_rules(path)
            findings.counts["rulesets accepted"] += 1
        except RetinueError:
            return findings
        except Exception as error:
            note_crash(findings, error)
            return findings
        for check in checks:
            try:
                CHECKS[check](findings, case, path)
            except Exception as error:
                note_crash(findings, error, case.scenario, *case.casts)
    return findings


def note_crash(findings, error, *details):
    place = traceback.extract_tb(error.__traceback__)[-1]
    sort = f"{type(error).__name__} in {Path(place.filename).name}, {place.name}"
    findings.disagree(sort, *details, "".join(traceback.format_exception(error, limit=-4)))


def report(seed, sort, checks, tries):
    """The smallest case like the seed's that disagrees in the same way, and how it does."""
    case = case_of(seed)
    if tries:
        checks = [check for check in checks if sort in examine(case, [check]).sorts]

        def fails(each):
            return sort in examine(each, checks[:1]).sorts

        case = trimmed(shrunk(seed, fails, tries), fails)
    details = [each.detail for each in examine(case, checks).disagreements if each.sort == sort]
    return "\n".join([f"===== Seed {seed}: {sort}", case.rules, *details[:1], ""])


def hunt(seeds, checks, tries, examples):
    counts, constructs, failing = Counter(), Counter(), defaultdict(list)
    spent = 0
    for seed in seeds:
        start = time.process_time()
        case = case_of(seed)
        findings = examine(case, checks)
        counts += findings.counts
        if findings.counts["rulesets accepted"]:
            constructs.update(constructs_in(case.rules + case.scenario))
        spent += time.process_time() - start
        for sort in sorted(findings.sorts):
            failing[sort].append(seed)
            if len(failing[sort]) <= examples:
                print(report(seed, sort, checks, tries), flush=True)
            else:
                print(f"===== Seed {seed}: {sort}\n", flush=True)
        if counts["rulesets generated"] % PROGRESS_EVERY == 0:
            print(f"Up to seed {seed}, after {spent:.0f} s of CPU", file=sys.stderr, flush=True)
    print("Rulesets that use each construct:")
    print(", ".join(f"{name} {constructs[name]:,}" for name in sorted(all_constructs(), key=constructs.__getitem__)))
    print("", *(f"{count:>8,} {name}" for name, count in sorted(counts.items())), sep="\n")
    print(f"{1000 * spent / len(seeds):8.0f} ms of CPU for each ruleset\n")
    for sort, found in sorted(failing.items()):
        print(f"{len(found):>8,} {sort}; seeds {', '.join(map(str, found[:8]))}")
    print(f"{len({seed for found in failing.values() for seed in found}):>8,} rulesets show a disagreement")
    return bool(failing)


def count_what_matters(seeds):
    """For each construct, in how many rulesets it is, and in how many of those it is on a line that bears on play."""
    used, mattered = Counter(), Counter()
    for seed in seeds:
        case = case_of(seed)
        if examine(case, checks=()).counts["rulesets accepted"]:
            constructs = constructs_in(case.rules)
            used.update(constructs)
            mattered.update(constructs_that_matter(case, {name for name in constructs if mattered[name] < ENOUGH}))
    for name in sorted(used, key=lambda name: (mattered[name], name)):
        print(f"{name} matters in {mattered[name]}{' or more' if mattered[name] >= ENOUGH else ''} of {used[name]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--only", choices=CHECKS, nargs="+", help="run only some of the checks")
    parser.add_argument(
        "--shrink", type=int, default=100, help="tries for Hypothesis to shrink each; 0 for no shrinking"
    )
    parser.add_argument("--examples", type=int, default=1, help="how many disagreements of each sort to print")
    parser.add_argument("--matters", action="store_true", help="only count how often each construct bears on play")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["RETINUE_CACHE"] = str(Path(folder, "cache"))
        if options.matters:
            return count_what_matters(seeds)
        return hunt(seeds, options.only or list(CHECKS), options.shrink, options.examples)


if __name__ == "__main__":
    sys.exit(main())
