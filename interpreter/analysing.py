"""Reads, layers and checks rules, and never fails: whatever is wrong with them is in the result."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..grammar import Diagnostic, RetinueError, Span, error, in_order
from .analysis import Checked, Index, blame_replacements, check
from .model import Kind, Rules, Ruleset
from .play.samples import sample, unmet_requirements
from .runtime.constants import Constants
from .variants import Layer, Loader, lay


class Analysis(NamedTuple):
    """With any `errors`, `rules` holds only what could be made out, and is not to be played.

    `terms` says where each term is written. `texts` holds the text of each file that was read, by its path.
    """

    rules: Rules
    errors: list[Diagnostic]
    terms: Index
    texts: dict[str, str]


def analyse(
    names: list[str],
    folder: Path = Path(),
    texts: Mapping[Path, str] | None = None,
    span: Span | None = None,
    examples_of: str = "",
    try_presets: bool = True,
) -> Analysis:
    """The arguments are those of `load_rules`, which is this with the errors raised and the presets always tried.

    Every stage runs, but only the errors of the first that has any are given: a line that cannot be read, or an edit
    that cannot be made, would get sound lines blamed as well.
    """
    loader = Loader(texts or {})
    families = loader.load(names, folder, span)
    layered = [lay(family, examples_of) for family in families]
    checked = [check(each, Constants()) for each in layered]
    errors = loader.problems or [problem for each in layered for problem in each.problems]
    if not errors:
        for family, each in zip(families, checked, strict=True):
            mistakes = blame_replacements(each, family, _check_layers)
            errors += _try_presets(each.ruleset) if try_presets and not mistakes else mistakes
    terms = Index()
    for each in checked:
        terms.mentions |= each.terms.mentions
    rules = Rules(
        rulesets=tuple(each.ruleset for each in checked),
        names=tuple(loader.named),
        parents=_parents(families),
        files=tuple(loader.read),
        bundled=tuple(layer.bundled for family in families for layer in family if layer.bundled),
    )
    return Analysis(rules, in_order(errors), terms, loader.read)


def _check_layers(layers: list[Layer]) -> Checked:
    return check(lay(layers), Constants())


def _try_presets(ruleset: Ruleset) -> list[Diagnostic]:
    """Make a member of each preset, to see that it meets its kind's requirements."""
    problems: list[Diagnostic] = []
    for kind in ruleset.kinds.values():
        # One that leaves out a required field is only a starting point, and is checked when a member is made of it.
        if kind.preset and not any(entry.required for entry in kind.entries.values()):
            try:
                _try_preset(kind)
            except RetinueError as mistake:
                problems += mistake.diagnostics
    return problems


def _try_preset(preset: Kind) -> None:
    for rule, why in unmet_requirements(*sample(preset)):
        if not rule.mild:
            message = f"The preset {preset.name} breaks a rule. {why}"
            raise error(message, preset.span, "", ("The rule is here.", rule.span))
        preset.ruleset.warnings.append(Diagnostic(f"{preset.name}: {why}", preset.span, severity="warning"))


def _parents(families: list[list[Layer]]) -> tuple[str, ...]:
    """What is left without the topmost variants, or nothing if there are none."""
    if all(len(family) == 1 for family in families):
        return ()
    parents: list[str] = []
    for family in families:
        extended = {parent for layer in family for parent in layer.below}
        parents += [layer.name for layer in family if layer in extended or len(family) == 1]
    return tuple(parents)
