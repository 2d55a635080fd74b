"""Keeps the results of slow work in the user's cache folder, for as long as Retinue's own code is the same."""

import os
import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from .. import grammar
from ..grammar import cache_folder

Result = TypeVar("Result")
# Keys share a fixed number of files, so the folder never grows past that.
_SLOTS = 256
_IN_MEMORY = 64
_recent: dict[tuple[str, str], Any] = {}


def remembered(
    sort: str, key: str, work: Callable[[], Result], still_good: Callable[[Result], bool] = lambda _: True
) -> Result:
    """The result of the work, from memory or from the cache folder if it has been done before."""
    if (kept := _recent.get((sort, key))) is not None and still_good(kept):
        return kept
    if len(_recent) >= _IN_MEMORY:
        _recent.clear()
    result = _recent[sort, key] = _from_disk(sort, key, work, still_good)
    return result


def _from_disk(sort: str, key: str, work: Callable[[], Result], still_good: Callable[[Result], bool]) -> Result:
    folder, full_key = cache_folder(), (key, _code_version())
    if folder is None:
        return work()
    slot = folder / f"{sort}-{zlib.crc32(key.encode(errors='replace')) % _SLOTS}.pickle"
    with suppress(OSError, EOFError, pickle.UnpicklingError), slot.open("rb") as file:
        if pickle.load(file) == full_key and still_good(kept := pickle.load(file)):
            return kept
    result = work()
    temporary = slot.with_suffix(f".{os.getpid()}-{id(result)}")
    with suppress(OSError, RecursionError):
        try:
            temporary.write_bytes(pickle.dumps(full_key) + pickle.dumps(result))
            temporary.replace(slot)
        finally:
            temporary.unlink(missing_ok=True)
    return result


@cache
def _code_version() -> tuple[Any, ...]:
    here = Path(__file__).parent
    folders = [
        Path(grammar.__file__).parent,
        here,
        here.with_name("docgen"),
        here / "odds" / "graph",
        *(each for each in here.iterdir() if each.is_dir()),
    ]
    files = (
        entry for folder in folders if folder.name != "__pycache__" for entry in os.scandir(folder) if entry.is_file()
    )
    return sys.version_info[:2], str(here), max(entry.stat().st_mtime_ns for entry in files)
