"""Which folder may import which, and what a turn at the table may load."""

import ast
import subprocess
import sys
from importlib.util import resolve_name

import pytest
from helpers import ROOT, run

ALLOWED = {
    "grammar": set(),
    "rulesets": set(),
    "interpreter": {"grammar", "rulesets"},
    "docgen": {"grammar", "interpreter"},
    "frontends": {"grammar", "rulesets", "interpreter", "docgen"},
}


def imported_by(path):
    package = ".".join(["retinue", *path.relative_to(ROOT).parent.parts])
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("folder", ALLOWED)
def test_a_folder_imports_only_those_below_it(folder):
    files = list((ROOT / folder).rglob("*.py"))
    used = {name.split(".")[1] for path in files for name in imported_by(path) if name.startswith("retinue.")}
    assert files and used - {folder} <= ALLOWED[folder]


def test_a_turn_loads_no_heavy_library():
    run("new leadership game.yaml")
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "retinue.frontends.cli",
        "do",
        "game.yaml",
        "Ada",
        "take-cover",
    ]
    report = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "yaml" in loaded and not loaded & {"jinja2", "typst", "flask", "markdown_it"}
