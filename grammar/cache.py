"""Where work that can be done again is kept between runs."""

import os
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path


@cache
def cache_folder() -> Path | None:
    """The user's own cache folder, or None if it cannot be written."""
    folder = Path(os.environ.get("RETINUE_CACHE") or user_cache_path("retinue", appauthor=False))
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
