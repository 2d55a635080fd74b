"""Loads rules: from the cache if no file has changed, or else by layering and checking them."""

import os
import pickle
import sys
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from .. import grammar
from ..grammar import RetinueError, Span, cache_folder, error
from .files import bundled, read_text
from .model import Rules

if TYPE_CHECKING:
    from .layering import Layer

RulesName = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
_CACHE_SLOTS = 64


def split_names(names: RulesName, folder: Path) -> list[str]:
    """Rulesets joined by commas, unless that is one file's name."""
    if not isinstance(names, str | os.PathLike):
        return [os.fspath(name) for name in names]
    text = os.fspath(names)
    whole = "," not in text or not isinstance(names, str) or (_is_local(text) and os.path.isfile(folder / text))  # noqa: PTH113
    return [text] if whole else [name.strip() for name in text.split(",") if name.strip()]


def _is_local(name: str) -> bool:
    return not name.replace("\\", "/").startswith("//")


def load_rules(
    name_or_path: RulesName,
    *,
    folder: str | os.PathLike[str] = "",
    texts: Mapping[Path, str] | None = None,
    span: Span | None = None,
    examples_of: str = "",
) -> Rules:
    """Load and check a bundled ruleset, a `.rules` file, or several stacked.

    Paths start from `folder`. `texts` stands in for files, by resolved path. `span` is where the rules were named.
    `examples_of` takes the examples from the layer of that title, not the topmost.
    Raises RetinueError with every mistake.
    """
    names = split_names(name_or_path, Path(folder))
    if not names:
        raise error("No rules are named.", span, f"The bundled rulesets are: {', '.join(bundled())}.")
    key = repr((names, os.fspath(folder), str(Path.cwd()), examples_of, _code_version()))
    slot = (caches := cache_folder()) and caches / f"rules-{zlib.crc32(key.encode(errors='replace')) % _CACHE_SLOTS}.pickle"
    if slot and not texts and (rules := _cached(slot, key)):
        return rules

    from .checking import check
    from .layering import Loader, lay

    loader = Loader(texts or {})
    try:
        families = loader.load(names, Path(folder), span)
        rulesets = tuple(check(lay(family, examples_of)) for family in families)
    except RecursionError:
        raise error("These rules are nested too deeply to check.", span) from None
    rules = Rules(rulesets, tuple(loader.named), _parents(families), tuple(loader.read), tuple(layer.bundled for family in families for layer in family if layer.bundled))
    if slot and not texts:
        _store(slot, key, loader.read, rules)
    return rules


def _parents(families: "list[list[Layer]]") -> tuple[str, ...]:
    """What is left without the topmost variants, or nothing if there are none."""
    below = [layer for family in families for layer in family if len(family) == 1 or any(layer in other.below for other in family)]
    return tuple(layer.name for layer in below) if len(below) < sum(map(len, families)) else ()


def _cached(slot: Path, key: str) -> Rules | None:
    with suppress(OSError, EOFError, pickle.UnpicklingError, RetinueError), slot.open("rb") as file:
        stored_key, read = pickle.load(file)
        if stored_key == key and all(read_text(Path(path), "") == text for path, text in read.items()):
            return pickle.load(file)
    return None


def _store(slot: Path, key: str, read: dict[str, str], rules: Rules) -> None:
    temporary = slot.with_suffix(f".{os.getpid()}-{id(rules)}")
    with suppress(OSError, RecursionError):
        try:
            temporary.write_bytes(pickle.dumps((key, read)) + pickle.dumps(rules))
            temporary.replace(slot)
        finally:
            temporary.unlink(missing_ok=True)


@cache
def _code_version() -> tuple[object, ...]:
    """Changes whenever the code that made a cached ruleset does."""
    here = Path(__file__).parent
    folders = [Path(grammar.__file__).parent, *(here / name for name in ("model", "layering", "checking", "running"))]
    changed = max(entry.stat().st_mtime_ns for folder in folders for entry in os.scandir(folder) if entry.is_file())
    return sys.version_info[:2], str(here), changed
