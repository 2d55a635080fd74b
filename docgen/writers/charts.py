"""The odds in a chart, which are worked out again only when the rules that they rest on have changed."""

from typing import NamedTuple

from ...grammar import RetinueError
from ...interpreter.analysis.reliance import scenario_digest
from ...interpreter.caching import remembered
from ...interpreter.model import Chart, Rules, Ruleset
from ..model import Block, Paragraph, words
from ..odds import odds_blocks
from ..play import Effort, WorkLeft, chart_odds


class _Worked(NamedTuple):
    """`before` and `after` are the work that the document had left."""

    blocks: list[Block]
    is_exact: bool
    before: WorkLeft
    after: WorkLeft

    def is_the_same_with(self, left: WorkLeft) -> bool:
        """An estimate depends on how much work it was allowed. Exact odds need only enough."""
        return left == self.before or (self.is_exact and left.exact >= self.before.exact - self.after.exact)


def chart_blocks(rules: Rules, ruleset: Ruleset, chart: Chart, effort: Effort) -> list[Block]:
    left = effort.odds_left

    def work() -> _Worked:
        return _Worked(*_figures(rules, ruleset, chart, effort), left, effort.odds_left)

    key = repr((scenario_digest(ruleset, chart.scenario), chart.pinned, chart.inherited))
    worked = remembered("chart", key, work, lambda kept: kept.is_the_same_with(left))
    # Its work is counted either way, so that later charts come out the same whether or not this one was remembered.
    effort.odds_left = WorkLeft(
        worked.after.exact + (left.exact - worked.before.exact),
        worked.after.simulation + (left.simulation - worked.before.simulation),
    )
    return worked.blocks


def _figures(rules: Rules, ruleset: Ruleset, chart: Chart, effort: Effort) -> tuple[list[Block], bool]:
    """With whether they are exact."""
    try:
        odds = chart_odds(rules, ruleset, chart, effort)
    except RetinueError:
        if not chart.inherited:
            raise
        return [Paragraph(words("This cannot be played out under these rules."), "small")], False
    if odds is None:
        return [Paragraph(words("These odds are too much work for one handout."), "small")], False
    return odds_blocks(odds), odds.exact
