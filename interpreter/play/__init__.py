"""Plays rules for people: as transactions, with a story of what happened and the reasons for a refusal."""

from typing import TYPE_CHECKING

from ..on_demand import on_demand

if TYPE_CHECKING:
    from ..core.notes import NeedsAnswer
    from .outcome import Change, Outcome
    from .reasons import Reason
    from .refusals import Refused
    from .turn import Bonus, Turn, transaction
else:
    __getattr__ = on_demand(
        __name__,
        {
            "..core.notes": ["NeedsAnswer"],
            ".outcome": ["Change", "Outcome"],
            ".reasons": ["Reason"],
            ".refusals": ["Refused"],
            ".turn": ["Bonus", "Turn", "transaction"],
        },
    )

__all__ = ["Bonus", "Change", "NeedsAnswer", "Outcome", "Reason", "Refused", "Turn", "transaction"]
