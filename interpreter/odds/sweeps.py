"""The odds of a scenario, over every case of the values that it varies."""

from collections.abc import Iterable, Mapping
from itertools import islice, product
from math import prod
from pathlib import Path
from typing import Unpack, cast

from ...grammar import RetinueError, error, fold, limits, suggest
from ..core.primitives import Value
from ..games.conversion import as_text, read_value
from ..loading import RulesName, load_rules
from ..model import Entry, Rules, Ruleset, Script, traversal
from ..model import nodes as m
from ..runtime import World
from .answering import NEGLIGIBLE_FOR_EACH_ROLL
from .budget import WORK_FOR_A_PRIMITIVE, Options, Progress, allowance_for
from .pools import PoolOdds
from .results import Odds, Sweep
from .scenarios import Scenario

# Some of the rules' fixed values, each by its name as written, with what replaces it.
Replacements = tuple[tuple[str, Value], ...]
_WORK_FOR_A_LETTER = 1


def scenario_odds(
    rules: Rules | RulesName, name: str, values: Mapping[str, object] | None = None, **options: Unpack[Options]
) -> Odds | Sweep:
    """The odds of a scenario; a Sweep if it varies anything.

    `values` gives any of the scenario's named values, or of the rules' fixed numbers, one value or a list to sweep.
    """
    rules = rules if isinstance(rules, Rules) else load_rules(rules)
    ruleset, script = _scenario_in(rules, name)
    axes = _axes(rules, ruleset, script, values or {})
    swept = [entry for entry, choices in axes.items() if len(choices) != 1]
    count = prod(map(len, axes.values()))
    if len(swept) > 2 or not 0 < count <= limits.SWEEP:
        raise error(f"A sweep can vary two values, through 1 to {limits.SWEEP} cases in all.")

    allowance = allowance_for(options)
    variants = prod(len(choices) for entry, choices in axes.items() if entry.constant)
    is_limited = variants > 1 and not options.get("exact")
    if is_limited and not allowance.set_aside(variants * _work_for_a_variant(ruleset, script, axes)):
        message = f"The rules are read afresh for each fixed value, and {variants} times is too much work."
        raise error(message, None, "Ask about fewer values at a time.")
    pools = PoolOdds(options.get("depth"), NEGLIGIBLE_FOR_EACH_ROLL)
    scenarios: dict[Replacements, Scenario] = {}
    cells: dict[tuple[Value, ...], Odds] = {}
    for number, case in enumerate(product(*axes.values())):
        chosen = dict(zip(axes, case, strict=True))
        given = {entry.key: value for entry, value in chosen.items() if not entry.constant}
        replacements = tuple((entry.span.text, value) for entry, value in chosen.items() if entry.constant)
        if replacements not in scenarios:
            scenarios[replacements] = Scenario(*_scenario_in(_replaced(rules, replacements), name), tuple(given))
        own = options.copy()
        for stage in ("weighing", "progress"):
            if progress := options.get(stage):
                own[stage] = _part_of(progress, number, count)
        if weighing := options.get("weighing"):
            weighing(number / count)
        odds = scenarios[replacements].odds(given, pools, own, allowance, sharers=count - number)
        cells[tuple(chosen[entry] for entry in swept)] = odds
    if not swept:
        return cells[()]
    return Sweep(script.name, {entry.name: axes[entry] for entry in swept}, cells)


def _work_for_a_variant(ruleset: Ruleset, script: Script, axes: Iterable[Entry]) -> float:
    """To check the rules with other fixed values, and compile the scenario again."""
    sources = {each.span.source for each in (*ruleset.kinds.values(), *ruleset.values.values(), script)}
    scenario = Scenario(ruleset, script, tuple(entry.key for entry in axes if not entry.constant))
    return sum(len(source.text) for source in sources) * _WORK_FOR_A_LETTER + scenario.size * WORK_FOR_A_PRIMITIVE


def _part_of(progress: Progress, number: int, count: int) -> Progress:
    return lambda part: progress((number + part) / count)


def _axes(rules: Rules, ruleset: Ruleset, script: Script, values: Mapping[str, object]) -> dict[Entry, list[Value]]:
    """The values to try, for each that the scenario varies or that is given."""
    entries = {key: entry for key, entry in ruleset.values.items() if entry.constant} | traversal.adjustable(script)
    axes: dict[Entry, list[Value]] = {
        step.entry: list(step.values) for step in script.steps if isinstance(step, m.Vary)
    }
    for name, value in values.items():
        entry = entries.get(fold(name))
        if entry is None or entry.type.kind:
            hint = suggest(name, (each.name for each in entries.values()))
            raise error(f'"{script.name}" has no value "{name}" to set.', None, hint)
        choices = cast("Iterable[object]", value) if isinstance(value, list | tuple | range) else [value]
        texts = (as_text(choice) or " " for choice in islice(choices, limits.SWEEP + 1))
        axes[entry] = list(dict.fromkeys(read_value(World(rules), entry, text) for text in texts))
    return axes


def _scenario_in(rules: Rules, name: str) -> tuple[Ruleset, Script]:
    scenario = rules.scenario(name)
    if scenario.problem:
        raise RetinueError(scenario.problem)
    return next(ruleset for ruleset in rules.rulesets if ruleset.scenarios.get(scenario.key) is scenario), scenario


def _replaced(rules: Rules, replacements: Replacements) -> Rules:
    """The rules under a variant, made on the spot, that replaces some fixed values."""
    if not replacements:
        return rules
    # Only a sweep of fixed values needs the parser and the checker.
    from ..analysing import analyse

    path = Path("(sweep).rules").resolve()
    lines = [f'extends "{name}"' for name in rules.names]
    for name, value in replacements:
        written = f'"{value}"' if isinstance(value, str) else as_text(value)
        lines.append(f"replace {name} is {written}")
    # Presets were tried when the rules were loaded, and a scenario does not hold its members to their requirements.
    analysis = analyse([str(path)], texts={path: "\n".join(lines)}, try_presets=False)
    if analysis.errors:
        raise RetinueError(*analysis.errors)
    return analysis.rules
