"""Where work that can be done again is kept between runs.

What is kept there is code, or as good as code: pickles, and compiled templates. So the folder is used only if nobody
else could have written to it, or could put another in its place.
"""

import os
import stat
import sys
from functools import cache
from pathlib import Path


@cache
def cache_folder() -> Path | None:
    """A folder that only this user can write, or None if there is none to be had."""
    # It is slow to load, and some commands keep nothing.
    from platformdirs import user_cache_path

    try:
        named = Path(os.environ.get("RETINUE_CACHE") or user_cache_path("retinue", appauthor=False))
        named.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = _private_folder_in(named.resolve())
    except OSError:
        return None
    return folder if folder and os.access(folder, os.W_OK) else None


if sys.platform == "win32":

    def _private_folder_in(named: Path) -> Path | None:
        """Python cannot read Windows' permissions, but a user's profile is closed to others from the start."""
        return named if named.is_relative_to(Path.home().resolve()) else None

else:

    def _private_folder_in(named: Path) -> Path | None:
        """A folder of its own, as the named one may hold files from a time when it was open to others."""
        if any(_lets_others_swap_files(folder.stat()) for folder in (named, *named.parents)):
            return None
        folder = named / f"user-{os.geteuid()}"
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        is_closed = status.st_mode & (stat.S_IRWXG | stat.S_IRWXO) == 0
        return folder if stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid() and is_closed else None

    def _lets_others_swap_files(folder: os.stat_result) -> bool:
        if folder.st_uid not in (0, os.geteuid()):
            return True
        # In a sticky folder, such as /tmp, each user can move only their own files.
        if folder.st_mode & stat.S_ISVTX:
            return False
        if folder.st_mode & stat.S_IWOTH:
            return True
        return bool(folder.st_mode & stat.S_IWGRP) and not _is_own_group(folder.st_gid)

    def _is_own_group(number: int) -> bool:
        """Many systems give each user a group of one, and let it write to all their folders."""
        import grp
        import pwd

        try:
            group, user = grp.getgrgid(number), pwd.getpwuid(os.geteuid())
        except KeyError:
            return False
        return group.gr_name == user.pw_name and set(group.gr_mem) <= {user.pw_name}
