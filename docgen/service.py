"""Docgen as the service's printer. Each part is loaded when it is first needed."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, assert_never

from ..interpreter.service.printer import (
    Action,
    ActionText,
    Bar,
    Chart,
    Charts,
    Definition,
    Differences,
    FigureFormat,
    Handout,
)

if TYPE_CHECKING:
    from ..interpreter import Game, LogEntry, Measure, Odds, Rules, Sweep
    from .printing import Style


class DocgenPrinter:
    def render(self, source: Rules | Game, handout: Handout) -> bytes:
        from .printing import render

        return render(source, handout.format or "pdf", handout.document or "reference", _style(handout))

    def write(self, source: Rules | Game, handout: Handout, target: str) -> list[Path]:
        from .printing import write

        return write(source, target, handout.document, handout.format, _style(handout))

    def log_markdown(self, entries: list[LogEntry]) -> str:
        from .printing import log_markdown

        return log_markdown(entries)

    def differences(self, old: Rules, new: Rules) -> Differences:
        from .changes import diff

        return diff(old, new)

    def figure(self, results: Sequence[Odds | Sweep], series: Sequence[str], format: FigureFormat) -> str:
        from .figures import as_csv, as_svg, as_text

        match format:
            case "text":
                return as_text(results, series)
            case "csv":
                return as_csv(results, series)
            case "svg":
                return as_svg(results, series)
            case _:
                assert_never(format)

    def charts(self, results: Sequence[Odds | Sweep], series: Sequence[str]) -> Charts:
        from .figures import as_charts

        drawn, notes = as_charts(results, series)
        charts: list[Chart] = []
        for chart in drawn:
            bars = [Bar(bar.label, bar.lengths, bar.values) for bar in chart.bars]
            charts.append(Chart(chart.title, bars, chart.series))
        return Charts(charts, notes)

    def percentage(self, measure: Measure, weight: int) -> str:
        from .odds import chance_text

        return chance_text(measure, weight, 0)

    def action_text(self, rules: Rules, action: Action) -> ActionText:
        from .panels import panels_of

        return panels_of(rules).actions[action]

    def changing_values(self, rules: Rules) -> Collection[Definition]:
        from .panels import panels_of

        return panels_of(rules).changing


def _style(handout: Handout) -> Style:
    from .printing import Style

    return Style(
        paper=handout.paper,
        theme=handout.theme,
        large=handout.large,
        gm=handout.gm,
        only=handout.only,
        charts=handout.charts,
        templates=handout.templates,
    )
