"""Odds as text for a terminal, as CSV and as SVG. Each takes one result, or two to set side by side."""

import csv
import io
from collections.abc import Iterator, Sequence
from fractions import Fraction

from ..grammar import error
from ..interpreter.english.words import spell
from ..interpreter.odds import Measure, Odds, Sweep
from ..interpreter.odds.results import exactly
from .model import Chart, plain
from .odds import bins_of, caveats, chance_text, chart_of, summary, sweep_chart, sweep_tables, with_summary
from .renderers.themes import THEMES

Results = Sequence[Odds | Sweep]
_BAR_LETTERS = 30
_BARS_IN_TEXT = 60
_BARS_IN_A_PICTURE = 40
_PLACES = 2
_CSV_COLUMNS = (
    "measure", "value", "chance", "at least", "at most", "mean", "exact", "fraction", "low 95%", "high 95%",
)  # fmt: skip


def _cases(results: Results) -> list[Odds]:
    cases: list[Odds] = []
    for result in results:
        cases += result.cells.values() if isinstance(result, Sweep) else [result]
    return cases


def _sweeps(results: Results) -> list[Sweep]:
    """All of the results, or none."""
    if len({tuple(result.axes) if isinstance(result, Sweep) else () for result in results}) > 1:
        raise error("The two scenarios do not vary the same values, so they cannot be set side by side.")
    return [result for result in results if isinstance(result, Sweep)]


def _by_measure(results: Results) -> dict[str, list[Measure]]:
    """A case that lacks a measure has an empty one."""
    cases = _cases(results)
    names = dict.fromkeys(name for odds in cases for name in odds.measures)
    return {name: [odds.measures.get(name) or Measure(name, {}, 1) for odds in cases] for name in names}


def _heading_of(measures: list[Measure]) -> str:
    """The one that says most, as a case that lacks the measure does not know whose it is."""
    return max((measure.heading for measure in measures), key=len)


# Text


def as_text(results: Results, series: Sequence[str]) -> str:
    how = "exact odds" if all(result.exact for result in results) else "estimated by simulation"
    lines = [f"{results[0].title}: {how}"]
    if sweeps := _sweeps(results):
        for title, table in sweep_tables(sweeps, series, _PLACES):
            lines += ["", title] if title else [""]
            lines += _aligned([list(table.header), *([plain(cell) for cell in row] for row in table.rows)])
    else:
        for measures in _by_measure(results).values():
            rows = _side_by_side(measures, series) if len(measures) > 1 else _with_tails(measures[0])
            lines += ["", _heading(_heading_of(measures), measures, series), *rows]
    notes = caveats(_cases(results), _PLACES)
    seeds = {odds.seed for odds in _cases(results) if odds.trials}
    if len(seeds) == 1:
        notes.append(f"--seed {seeds.pop()} repeats this; --trials sets how many; --exact tries for longer.")
    return "\n".join([*lines, "", *notes] if notes else lines)


def _heading(name: str, measures: list[Measure], series: Sequence[str]) -> str:
    summaries: list[str] = []
    for label, measure in zip(series, measures, strict=True):
        if measure.is_number:
            text = summary(measure, _PLACES)
            summaries.append(f"{label}: {text}" if len(measures) > 1 else text)
    return f"{name}: {'; '.join(summaries)}" if summaries else name


def _aligned(rows: list[list[str]], last_is_bar: bool = False) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    if last_is_bar:
        widths[-1] = 0
    return ["  " + "  ".join(map(str.rjust, row, widths)).rstrip() for row in rows]


def _side_by_side(measures: list[Measure], series: Sequence[str]) -> list[str]:
    width = _BAR_LETTERS // 2
    rows = [["", *series]]
    for bar in chart_of("", measures, series, _BARS_IN_TEXT, _PLACES).bars:
        drawn = ["#" * round(length * width) for length in bar.lengths]
        rows.append([bar.label, *(f"{value} {each:<{width}}" for value, each in zip(bar.values, drawn, strict=True))])
    return _aligned(rows)


def _with_tails(measure: Measure) -> list[str]:
    """For a number, each row also has the chances of at least and at most that."""
    at_least = {value: weight for value, _, weight, _ in measure.rows()}
    at_most = {value: weight for value, _, _, weight in measure.rows()}
    rows = [["", "chance", "at least", "at most", ""] if measure.is_number else ["", "chance", ""]]
    bars = chart_of("", [measure], (), _BARS_IN_TEXT, _PLACES).bars
    for bar, (_, values) in zip(bars, bins_of([measure], _BARS_IN_TEXT), strict=True):
        row = [bar.label, bar.values[0]]
        if measure.is_number:
            row += [chance_text(measure, weight, _PLACES) for weight in (at_least[values[0]], at_most[values[-1]])]
        rows.append([*row, "#" * round(bar.lengths[0] * _BAR_LETTERS)])
    return _aligned(rows, last_is_bar=True)


# CSV


def as_csv(results: Results, series: Sequence[str]) -> str:
    """A row for each value of each measure."""
    sweeps = _sweeps(results)
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(_inert, ["rules", *(sweeps[0].axes if sweeps else ()), *_CSV_COLUMNS]))
    for label, result in zip(series, results, strict=True):
        cases = result.cells if isinstance(result, Sweep) else {(): result}
        for key, odds in cases.items():
            case = [_inert(each) for each in (label, *key)]
            writer.writerows([*case, *row] for row in _csv_rows(odds))
    return out.getvalue()


def _csv_rows(odds: Odds) -> Iterator[list[object]]:
    for name, measure in odds.measures.items():
        mean = "" if measure.mean is None else float(measure.mean)
        if measure.mean is not None and (unit := measure.unit_of_mean):
            mean = f"{float(measure.mean / unit.size)} {unit.plural}"
        for value, weight, at_least, at_most in measure.rows():
            tails = [at_least / measure.total, at_most / measure.total] if measure.is_number else ["", ""]
            if measure.trials:
                precision = ["", *measure.interval(weight)]
            else:
                precision = [exactly(Fraction(weight, measure.total)), "", ""]
            yield [_inert(name), _inert(value), weight / measure.total, *tails, mean, spell(odds.exact), *precision]


def _inert(value: object) -> str:
    """A spreadsheet would run an author's text that starts like a formula."""
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t")):
        return f"'{value}"
    return spell(value)


# Pictures


def as_charts(results: Results, series: Sequence[str]) -> tuple[list[Chart], list[str]]:
    """A chart for each measure, and the notes that go with them."""
    sweeps = _sweeps(results)
    charts: list[Chart] = []
    for name, measures in _by_measure(results).items():
        if sweeps:
            charts.append(sweep_chart(sweeps, series, name))
        else:
            heading = _heading_of(measures)
            title = with_summary(heading, measures[0]) if len(measures) == 1 else heading
            charts.append(chart_of(title, measures, series, _BARS_IN_A_PICTURE))
    return charts, caveats(_cases(results))


def as_svg(results: Results, series: Sequence[str]) -> str:
    from .renderers.templating import fill

    charts, notes = as_charts(results, series)
    charts = charts or [Chart("", ())]
    return fill("charts.svg", None, title=results[0].title, charts=charts, notes=notes, colours=THEMES["red"])
