"""The bundled rule files. `NAME.rules` is a ruleset or a variant, and `NAME.yaml` is its starter game."""

from pathlib import Path

FOLDER = Path(__file__).parent
