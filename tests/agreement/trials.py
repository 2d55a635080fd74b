"""Checks that an optimised trial of a scenario ends as a plain one does, and draws the same dice."""

from agreement.odds import sizes_in
from agreement.playing import rule_file
from retinue.grammar import fold
from retinue.interpreter import RetinueError, load_rules
from retinue.interpreter.dice import RandomDice
from retinue.interpreter.odds.scenarios import Scenario

TRIALS = 12
STEPS = 200_000


def trials_of(rules, name, values):
    """`values` are those that the scenario varies, by name."""
    ruleset = rules.rulesets[0]
    given = {fold(key): value for key, value in values.items()}
    return Scenario(ruleset, ruleset.scenarios[fold(name)], tuple(given)).trials(given)


def differences(trials, count):
    """A line for each trial that differs. An optimised trial must give up just where a plain one fails."""
    plain_dice, quick_dice = RandomDice(), RandomDice()
    quick, _ = trials.optimised(quick_dice, 10**7)
    for seed in range(count):
        plain_dice.generator.seed(seed)
        quick_dice.generator.seed(seed)
        trials.world.dice, trials.world.rolled, trials.world.steps_left = plain_dice, [], STEPS
        try:
            expected = trials(), plain_dice.random()
        except RetinueError:
            expected = None
        ending = quick(STEPS)[0] if quick else None
        found = None if ending is None else (ending, quick_dice.random())
        if repr(found) != repr(expected):
            yield f"seed {seed}: plain {expected}, optimised {found}"


def whole_state(case, path):
    """The scenario again, with a measure of every value and effect of the members that it names."""
    ruleset = load_rules(path).rulesets[0]
    lines = []
    for step in ruleset.scenarios["bout"].steps:
        if type(step).__name__ == "Given" and not step.count:
            fields = [entry for entry in step.kind.entries.values() if entry.stored and not entry.dice]
            simple = [entry for entry in fields if entry.type.sort in ("number", "flag") and not entry.type.optional]
            lines += [f'{step.entry.name}\'s "{entry.name}"' for entry in simple if not entry.root.within]
            lines += [f'({step.entry.name} has "{effect.name}")' for effect in step.kind.effects.values()]
    return (
        case.scenario.rstrip("\n")
        + "".join(f'\n  measure "State {n}" is {line}' for n, line in enumerate(lines))
        + "\n"
    )


def compare_trials(findings, case, path):
    try:
        with rule_file(case.rules + case.scenario) as first:
            scenario = whole_state(case, first)
        with rule_file(case.rules + scenario) as second:
            rules = load_rules(second)
    except RetinueError:
        findings.counts["scenarios not accepted"] += 1
        return
    for values in sizes_in(scenario):
        if different := list(differences(trials_of(rules, "Bout", values), TRIALS)):
            findings.disagree("an optimised trial differs", scenario, *different)
    findings.counts["scenarios optimised"] += 1
