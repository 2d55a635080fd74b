"""What the service needs of whatever puts rules into a handout's words. It is handed in, as it lies above us."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from ..model import Action, Definition, Rules

if TYPE_CHECKING:
    from ..games import Game, LogEntry
    from ..odds import Measure, Odds, Sweep

FigureFormat = Literal["text", "csv", "svg"]


class Handout(NamedTuple):
    """What to print, and how. A `document` or a `format` that is None is left to the printer.

    `gm` includes the GM's notes, and `only` is the member or kind for a sheet. Without `charts`, no odds are worked
    out for the reference.
    """

    document: str | None = None
    format: str | None = None
    paper: str = "a4"
    theme: str = "red"
    large: bool = False
    gm: bool | None = None
    only: str | None = None
    charts: bool = True
    templates: str | None = None


class ActionText(NamedTuple):
    """An action as a handout has it: the title of its section, its cost, its rules, and whether it rolls dice."""

    section: str
    cost: str
    lines: Sequence[str]
    rolls: bool


class Bar(NamedTuple):
    """A length from 0 to 1, and its figure, for each series."""

    label: str
    lengths: Sequence[float]
    values: Sequence[str]


class Chart(NamedTuple):
    title: str
    bars: Sequence[Bar]
    series: Sequence[str]


class Charts(NamedTuple):
    charts: Sequence[Chart]
    notes: Sequence[str]


class Differences(Protocol):
    """What differs between two sets of rules, for people and for programs."""

    def lines(self) -> list[str]: ...

    def to_json(self) -> Mapping[str, object]: ...


class Printer(Protocol):
    def render(self, source: "Rules | Game", handout: Handout) -> bytes: ...

    def write(self, source: "Rules | Game", handout: Handout, target: str) -> list[Path]:
        """Print to a file, or a whole pack into a folder. Gives the files."""
        ...

    def log_markdown(self, entries: "list[LogEntry]") -> str: ...

    def differences(self, old: Rules, new: Rules) -> Differences: ...

    def figure(self, results: "Sequence[Odds | Sweep]", series: Sequence[str], format: FigureFormat) -> str:
        """Odds side by side. `series` has a label for each of the results."""
        ...

    def charts(self, results: "Sequence[Odds | Sweep]", series: Sequence[str]) -> Charts: ...

    def percentage(self, measure: "Measure", weight: int) -> str:
        """One of a measure's weights as a whole percentage, with its margin if it is an estimate."""
        ...

    def action_text(self, rules: Rules, action: Action) -> ActionText: ...

    def changing_values(self, rules: Rules) -> Collection[Definition]:
        """The values that play can change, which a sheet makes room for."""
        ...
