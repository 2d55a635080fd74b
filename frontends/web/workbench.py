"""What the homebrewer's workbench asks of the server."""

from pathlib import Path

from flask import Blueprint

from ... import docgen, interpreter
from ...grammar import Diagnostic, RetinueError
from . import jobs
from .folder import RULES, version
from .requests import Json, asked, folder, workers

workbench = Blueprint("workbench", __name__, url_prefix="/api/rules")


def unsaved() -> tuple[list[str], str | None]:
    """The rules that the request names, and the text that stands in for their file."""
    name = asked("file", str)
    return (
        ([name], None)
        if name in interpreter.bundled()
        else ([str(folder().path(name, RULES))], asked("text", str, None))
    )


def _problem(diagnostic: Diagnostic, own: str) -> Json:
    span = diagnostic.span
    place = Path(span.source.name) if span else None
    shown = (
        place.relative_to(folder().root).as_posix()
        if place and place.is_relative_to(folder().root)
        else str(place or "")
    )
    return diagnostic.to_json() | {
        "file": shown,
        "here": bool(span) and str(place) in (own, f"{own}.rules"),
        "length": len(span.text) if span else 0,
    }


@workbench.post("/open")
def open_rules() -> Json:
    name = asked("file", str)
    text = folder().read(name, RULES)
    return {
        "text": text.removeprefix("\ufeff").replace("\r\n", "\n"),
        "version": version(text),
        "path": str(folder().root / name),
        "bundled": name in interpreter.bundled(),
    }


@workbench.post("/save")
def save() -> Json:
    return {"version": folder().save_rules(asked("file", str), asked("text", str), asked("version", str))}


@workbench.post("/preview")
def preview() -> Json:
    names, text = unsaved()
    try:
        rules = jobs.edited_rules(names, text)
    except RetinueError as mistake:
        return {"problems": [_problem(each, names[0]) for each in mistake.diagnostics[:50]]}
    document = asked("document", str, "reference")
    document = "reference" if document == "changes" and not rules.parents else document
    return {
        "problems": [_problem(each, names[0]) for each in rules.warnings],
        "html": docgen.render(rules, "html", document, docgen.Style(gm=True, charts=False)).decode(),
        "examples": [
            {"name": each.name, "failure": each.failure and _problem(each.failure, names[0])}
            for each in interpreter.run_examples(rules)
        ],
        "scenarios": [story.name for ruleset in rules.rulesets for story in ruleset.scenarios.values()],
        "variant": bool(rules.parents),
        "uses": [file for file in rules.files if file != names[0]],
    }


@workbench.post("/chart")
def chart() -> Json:
    return workers().run(folder().root, jobs.scenario_chart, *unsaved(), asked("scenario", str))
