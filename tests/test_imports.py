"""Which file may import which, and what a turn at the table may load.

Every import counts, also one inside a function or under TYPE_CHECKING.
"""

import ast
import subprocess
import sys
from functools import cache
from graphlib import CycleError, TopologicalSorter
from importlib import import_module
from importlib.util import resolve_name

import pytest
from helpers import ROOT, run

FOLDERS = {
    "grammar": set(),
    "rulesets": set(),
    "interpreter": {"grammar", "rulesets"},
    "docgen": {"grammar", "interpreter"},
    "frontends": {"grammar", "rulesets", "interpreter", "docgen"},
}
# The parts of interpreter/, lowest first. Each may import only those before it.
LAYERS = [
    "on_demand",
    "model",
    "files",
    "caching",
    "english.words",
    "variants",
    "analysis",
    "dice",
    "core",
    "runtime",
    "optimiser",
    "english",
    "play",
    "rolling",
    "analysing",
    "loading",
    "games",
    "odds",
    "service",
]
# What a layer must do without, although it is lower.
KEPT_APART = {
    "runtime": {"english.words", "variants", "analysis"},
    "core": {"variants", "analysis"},
    "english": {"variants", "analysis", "core", "runtime"},
}
PUBLIC_API = {"grammar", "interpreter", "docgen"}


def module_at(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def names_imported_by(path):
    package = ".".join(["retinue", *path.relative_to(ROOT).parent.parts])
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@cache
def imports():
    """Each of our modules, with those of ours that it imports. Their names are without `retinue`."""
    paths = {module_at(path): path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")}
    found = {}
    for module, path in paths.items():
        names = [name.removeprefix("retinue.") for name in names_imported_by(path) if name.startswith("retinue.")]
        found[module] = {name if name in paths else name.rpartition(".")[0] for name in names}
    return found


def is_in(module, package):
    return module == package or module.startswith(f"{package}.")


def imports_from(package):
    """Each module of the package, paired with each that it imports from outside the package."""
    pairs = [(module, used) for module in imports() if is_in(module, package) for used in sorted(imports()[module])]
    return [(module, used) for module, used in pairs if not is_in(used, package)]


def layer_of(module):
    """None for the package's own file, which is above them all."""
    return next((layer for layer in LAYERS if is_in(module, f"interpreter.{layer}")), None)


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_imports_only_those_below_it(folder):
    assert folder in imports()
    assert [pair for pair in imports_from(folder) if pair[1].split(".")[0] not in FOLDERS[folder]] == []


def test_no_files_import_each_other_in_a_ring():
    try:
        TopologicalSorter(imports()).prepare()
    except CycleError as ring:
        pytest.fail(" is imported by ".join(ring.args[1]))


def test_each_file_of_the_interpreter_is_in_a_layer():
    layers = {module: layer_of(module) for module in imports() if module.startswith("interpreter.")}
    assert [module for module, layer in layers.items() if layer is None] == []
    assert set(layers.values()) == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_below_it(layer):
    allowed = set(LAYERS[: LAYERS.index(layer) + 1]) - KEPT_APART.get(layer, set())
    pairs = [(module, used) for module in imports() if layer_of(module) == layer for used in imports()[module]]
    assert [
        (module, used) for module, used in pairs if is_in(used, "interpreter") and layer_of(used) not in allowed
    ] == []


def test_frontends_reach_only_the_service_and_the_public_api():
    outside = imports_from("frontends")
    assert any(is_in(used, "interpreter.service") for _, used in outside)
    assert [pair for pair in outside if pair[1] not in PUBLIC_API and not is_in(pair[1], "interpreter.service")] == []


def loaded_by(line):
    command = [sys.executable, "-X", "importtime", "-m", "retinue.frontends.cli", *line.split()]
    report = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr
    return {row.rpartition("|")[2].strip() for row in report.splitlines()}


def test_a_turn_loads_no_heavy_library():
    run("new leadership game.yaml")
    loaded = loaded_by("do game.yaml Ada take-cover")
    assert "yaml" in loaded and not loaded & {"jinja2", "typst", "flask", "markdown_it"}
    assert "retinue.interpreter.optimiser" not in loaded


@pytest.mark.parametrize("line", ["odds 100d6", "roll 2d6"])
def test_dice_alone_load_nothing_for_games_or_rule_files(line):
    loaded = loaded_by(line)
    assert "retinue.interpreter.analysis.formulas" in loaded
    assert not loaded & {"yaml", "jinja2", "retinue.grammar.reader", "retinue.interpreter.english.voice"}


@pytest.mark.parametrize("package", [name for name in imports() if "interpreter.on_demand" in imports()[name]])
def test_every_name_that_a_package_offers_can_be_loaded(package):
    module = import_module(f"retinue.{package}")
    assert [name for name in module.__all__ if not hasattr(module, name)] == []
