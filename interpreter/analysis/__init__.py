"""Makes the model from a ruleset's lines, and finds every mistake that it can before anything runs.

A mistake never stops it: what cannot be checked is left out of the model, and the rest goes on.
"""

from typing import TYPE_CHECKING

from ..on_demand import on_demand

if TYPE_CHECKING:
    from .checker import Checked, check
    from .index import Index
    from .retyping import blame_replacements
    from .typed_dice import check_dice
else:
    __getattr__ = on_demand(
        __name__,
        {
            ".checker": ["Checked", "check"],
            ".typed_dice": ["check_dice"],
            ".index": ["Index"],
            ".retyping": ["blame_replacements"],
        },
    )

__all__ = ["Checked", "Index", "blame_replacements", "check", "check_dice"]
