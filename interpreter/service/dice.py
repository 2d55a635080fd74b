"""The requests that roll dice or on a table, outside any game."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..rolling import Roll, roll
from .dispatch import Service

if TYPE_CHECKING:
    from ..games.tables import TableRoll


class RollDice(NamedTuple):
    expression: str
    dice: Sequence[int] | None = None
    seed: int | None = None

    def answer(self, service: Service) -> Roll:
        return roll(self.expression, dice=self.dice, seed=self.seed)


class RollOnTable(NamedTuple):
    """`source` names rules, or a game that uses them."""

    source: str
    table: str
    dice: Sequence[int] | None = None
    seed: int | None = None

    def answer(self, service: Service) -> "TableRoll":
        from ..games.tables import roll_table

        return roll_table(service.rules_in(self.source), self.table, dice=self.dice, seed=self.seed)
