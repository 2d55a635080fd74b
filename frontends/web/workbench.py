"""What the homebrewer's workbench asks of the server."""

from pathlib import Path

from flask import Blueprint

from ...interpreter import Diagnostic, bundled
from ...interpreter.service import RULES_ENDING
from ...interpreter.service.printing import EditedRules
from ...interpreter.service.workbench import OpenFile, PreviewChart, PreviewRules, SaveRules
from .exchange import Json, as_json, folder, optional, required, run, run_apart
from .folder import RULES

workbench = Blueprint("workbench", __name__, url_prefix="/api/rules")
_MOST_PROBLEMS = 50
# A preview is given this long, and a second more for each so many characters.
_PREVIEW_SECONDS = 8
_CHARACTERS_A_SECOND = 20_000


def edited_rules() -> EditedRules:
    name = required("file", str)
    if name in bundled():
        return EditedRules(name)
    return EditedRules(folder().path(name, RULES), optional("text", str))


@workbench.post("/open")
def open_rules() -> Json:
    name = required("file", str)
    opened = run(OpenFile(folder().path_or_bundled(name), name))
    return as_json(opened) | {"path": str(folder().root / name)}


@workbench.post("/save")
def save() -> Json:
    name = required("file", str)
    file = OpenFile(folder().path(name, RULES), name)
    return {"version": run(SaveRules(file, required("text", str), required("version", str)))}


@workbench.post("/preview")
def preview() -> Json:
    rules = edited_rules()
    seconds = _PREVIEW_SECONDS + len(rules.text or "") / _CHARACTERS_A_SECOND
    shown = run_apart("previews", PreviewRules(rules, optional("document", str) or "reference"), seconds)
    problems = [_problem(each, rules.name) for each in shown.problems[:_MOST_PROBLEMS]]
    if shown.html is None:
        return {"problems": problems}
    examples = [
        {"name": each.name, "failure": each.failure and _problem(each.failure, rules.name)} for each in shown.examples
    ]
    return {**shown._asdict(), "problems": problems, "examples": examples}


def _problem(diagnostic: Diagnostic, edited: str) -> Json:
    """It is `here` if it is in the file that is being edited."""
    span = diagnostic.span
    if span is None:
        return diagnostic.to_json() | {"file": "", "here": False, "length": 0}
    file = Path(span.source.name)
    is_here = str(file) in (edited, edited + RULES_ENDING)
    return diagnostic.to_json() | {"file": folder().name(file), "here": is_here, "length": len(span.text)}


@workbench.post("/chart")
def chart() -> Json:
    return as_json(run_apart("odds", PreviewChart(edited_rules(), required("scenario", str))))
