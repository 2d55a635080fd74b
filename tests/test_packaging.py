"""The wheel holds all of Retinue and nothing else, and does the main job far from this folder."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from helpers import ROOT
from pypdf import PdfReader
from retinue.grammar import tables

FOLDERS = ["grammar", "interpreter", "docgen", "rulesets", "frontends"]


def test_the_wheel():
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, Path("source", folder), ignore=shutil.ignore_patterns("__pycache__", ".*", "*.tables")
        )
    expected = {f"retinue/{path.relative_to('source').as_posix()}" for path in Path("source").rglob("*.*")}
    expected.add(f"retinue/grammar/{tables.file_name()}")
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, "source")
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", ".", "source"], check=True)
    with zipfile.ZipFile(next(Path().glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
        wheel.extractall("installed")
    # As a plain package it comes before the editable install, which a namespace package would not.
    Path("installed/retinue/__init__.py").touch()

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(Path("installed").resolve())}
        return subprocess.check_output([sys.executable, *arguments], env=environment, encoding="utf-8")

    assert "installed" in python("-c", "import retinue.rulesets as r; print(r.FOLDER)")
    retinue = ["-m", "retinue.frontends.cli"]
    python(*retinue, "new", "leadership", "game.yaml")
    assert "Rolled 11 against 15" in python(*retinue, "do", "game.yaml", "Ada", "status-check", "--dice", "6")
    python(*retinue, "print", "leadership", "--as", "screen", "-o", "screen.pdf")
    assert "Status Check" in PdfReader("screen.pdf").pages[0].extract_text()
