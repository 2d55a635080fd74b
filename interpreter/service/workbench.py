"""Requests of an editor: a folder's files, their text, and the preview of an edit."""

import re
from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from ...grammar import Diagnostic, RetinueError, error, fold, limits
from ..analysis.reliance import scenario_digest
from ..caching import remembered
from ..files import RULES_ENDING, bundled, is_game, read_text
from ..loading import load_rules
from ..model import Rules
from ..odds import Odds, Sweep
from ..odds.budget import side_by_side
from ..play.examples import ExampleResult, run_examples
from .dispatch import Conflict, Service, version_of
from .printer import Charts, Handout
from .printing import EditedRules
from .terms import scenario_names

_RULES_KEY = re.compile(r"(?i)(?:^|[{,\ufeff\r\n])[ \t]*[\"']?rules[\"']?[ \t]*:")
_saving = Lock()


class Listing(NamedTuple):
    games: list[Path]
    rulesets: list[Path]


class ListFolder(NamedTuple):
    """The games and rule files in a folder, and in those directly inside it. Hidden ones are left out."""

    folder: str

    def answer(self, service: Service) -> Listing:
        def visible(folder: Path) -> list[Path]:
            return [path for path in service.files.children(folder) if not path.name.startswith(".")]

        top = visible(Path(self.folder))
        paths = sorted([*top, *(path for inner in top for path in visible(inner))], key=Path.as_posix)
        games = [path for path in paths if is_game(path.name) and _RULES_KEY.search(_text_if_readable(path) or "")]
        rule_files = [path for path in paths if path.suffix.lower() == RULES_ENDING]
        return Listing(games, [path for path in rule_files if _text_if_readable(path) is not None])


def _text_if_readable(path: Path) -> str | None:
    try:
        return read_text(path, path.name)
    except RetinueError:
        return None


class OpenedFile(NamedTuple):
    """`text` has plain line ends, and no byte-order mark."""

    text: str
    version: str
    bundled: bool


class OpenFile(NamedTuple):
    """`path` may be a bundled name. `name` is what messages call the file."""

    path: str
    name: str

    def answer(self, service: Service) -> OpenedFile:
        shipped = bundled().get(self.path)
        text = read_text(shipped or Path(self.path), self.name)
        return OpenedFile(text.removeprefix("\ufeff").replace("\r\n", "\n"), version_of(text), shipped is not None)


class SaveRules(NamedTuple):
    """Save, unless the file is no longer at the version that the text is `based_on`. Gives its new version.

    The file keeps its line ends and its byte-order mark.
    """

    file: OpenFile
    text: str
    based_on: str

    def answer(self, service: Service) -> str:
        path, name, text = Path(self.file.path), self.file.name, self.text
        with _saving:
            if service.files.exists(path):
                old = read_text(path, name)
                if version_of(old) != self.based_on:
                    raise Conflict(f'"{name}" has been changed elsewhere, so it was not saved.')
                if "\r\n" in old:
                    text = text.replace("\n", "\r\n")
                if old.startswith("\ufeff"):
                    text = "\ufeff" + text
            try:
                service.files.replace(path, text.encode(errors="replace"))
            except OSError as mistake:
                raise error(f'"{name}" cannot be saved: {mistake.strerror}.') from None
        return version_of(text)


class Stamp(NamedTuple):
    """The version of a file, and one for all the others that it uses."""

    own: str
    others: str


class ReadStamp(NamedTuple):
    file: OpenFile
    uses: Sequence[str]

    def answer(self, service: Service) -> Stamp:
        versions = [version_of(_text_if_readable(Path(path)) or "") for path in self.uses[: limits.FILES]]
        return Stamp(self.file.answer(service).version, version_of(" ".join(versions)))


class Preview(NamedTuple):
    """Where the rules have errors there is no `html`, and nothing else but `problems`. `uses` are their other files."""

    problems: Sequence[Diagnostic]
    html: str | None = None
    examples: Sequence[ExampleResult] = ()
    scenarios: Sequence[str] = ()
    variant: bool = False
    uses: Sequence[str] = ()


class PreviewRules(NamedTuple):
    rules: EditedRules
    document: str = "reference"

    def answer(self, service: Service) -> Preview:
        try:
            rules = self.rules.load()
        except RetinueError as mistake:
            return Preview(mistake.diagnostics)
        has_document = self.document != "changes" or bool(rules.parents)
        handout = Handout(self.document if has_document else "reference", "html", gm=True, charts=False)
        return Preview(
            problems=rules.warnings,
            html=service.printer.render(rules, handout).decode(),
            examples=run_examples(rules),
            scenarios=scenario_names(rules),
            variant=bool(rules.parents),
            uses=[file for file in rules.files if file != self.rules.name],
        )


class PreviewChart(NamedTuple):
    """A scenario's charts under some rules, and beside them under their parent if that has it too.

    They are worked out again only when the rules that the scenario rests on have changed.
    """

    rules: EditedRules
    scenario: str

    def answer(self, service: Service) -> Charts:
        rules = self.rules.load()
        sides = [rules]
        parent = load_rules(rules.parents) if rules.parents else None
        if parent and fold(self.scenario) in map(fold, scenario_names(parent)):
            sides.append(parent)
        scenario = rules.scenario(self.scenario)
        key = repr([(side.title, _digests(side, scenario.key)) for side in sides])
        return remembered("preview-chart", key, lambda: self._charts(sides, service))

    def _charts(self, sides: list[Rules], service: Service) -> Charts:
        from ..odds import scenario_odds

        results = side_by_side(sides, lambda side, options: scenario_odds(side, self.scenario, **options), {"seed": 0})
        if _varied(results[-1]) != _varied(results[0]):
            results, sides = results[:1], sides[:1]
        return service.printer.charts(results, [side.title for side in sides])


def _varied(result: Odds | Sweep) -> list[str]:
    return list(result.axes) if isinstance(result, Sweep) else []


def _digests(rules: Rules, key: str) -> list[str]:
    return [scenario_digest(each, each.scenarios[key]) for each in rules.rulesets if key in each.scenarios]
