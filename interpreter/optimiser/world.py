"""The world that optimised trials are played in.

Its stores, and those of its members, stay as the scenario's opening left them. Compiled trials keep each value in a
numbered attribute instead (a0, a1, ...), which is many times quicker to read, to write and to reset.
"""

from typing import NoReturn

from ..core import primitives as p
from ..core.data import ABSENT, Member
from ..core.primitives import Value
from ..dice import RandomDice
from ..model import Kind, Rules
from ..runtime import World

# A place, whoever owns it.
Cell = tuple[p.Store, str]
# Compiled trials count their work in ticks, each of which is about one primitive. Branches that are not
# taken and loops that stop early are counted too, which is why a step has so many.
TICKS_IN_A_STEP = 320
_OF_MEMBERS = ("values", "effects", "waits", "busy")
# Any more go in a dictionary, which is a little slower.
_QUICK_ATTRIBUTES = [f"a{number}" for number in range(64)]
_MOST_SPARES = 10_000
# So many values may be kept in all the tables of results.
_ROOM = 500_000
_LONGEST_KEY = 60


class Refused(Exception):
    """A refusal, without its reason."""


class TrialMember(Member):
    """Unlike a plain member, it can be given attributes."""

    __slots__ = (*_QUICK_ATTRIBUTES, "__dict__")


def cell_of(place: p.Place) -> Cell:
    return place.store, place.key


def is_of_members(cell: Cell) -> bool:
    return cell[0] in _OF_MEMBERS


class TrialWorld(World):
    """`founders` are all the members that the opening made. `undo` has what a refused `try` must take back."""

    __slots__ = (*_QUICK_ATTRIBUTES, "ticks")

    def __init__(self, rules: Rules, dice: RandomDice) -> None:
        super().__init__(rules)
        self.ticks = 0
        self.dice = dice
        self.random = dice.random
        self.in_transaction = True
        self.room = _ROOM
        self.undo: list[tuple[object, str, Value]] = []
        self.memos: list[dict[object, Value]] = []
        self.founders: list[Member] = []
        self._attributes: dict[tuple[Cell, type, Value], str] = {}
        self._recruits: dict[tuple[str, Kind, str, int], Member] = {}
        self._recruited: dict[str, int] = {}
        for key, value in self.game.items():
            if isinstance(value, Member):
                self.game[key] = self.create(value.name, value.kind, value.origin)

    def create(self, name: str, kind: Kind, origin: str) -> Member:
        self.founders.append(TrialMember(name, kind, origin))
        return self.founders[-1]

    def at_start(self, owner: object, cell: Cell, default: Value = ABSENT) -> Value:
        store, key = cell
        return getattr(owner, store).get(key, default)

    def attribute(self, cell: Cell, default: Value = ABSENT) -> str:
        """The name of the attribute that holds a cell. One that never changes can have a default filled in."""
        key = cell, default.__class__, default
        if key not in self._attributes:
            name = self._attributes[key] = f"a{len(self._attributes)}"
            owners = [*self.founders, *self._recruits.values()] if is_of_members(cell) else [self]
            self.spend(len(owners))
            for owner in owners:
                setattr(owner, name, self.at_start(owner, cell, default))
        return self._attributes[key]

    # What compiled trials call on

    def begin(self, ticks: int) -> None:
        self.ticks = ticks
        self.undo.clear()
        self._recruited.clear()
        if len(self._recruits) > _MOST_SPARES:
            self._recruits.clear()
        self._forget()

    def recruit(self, name: str, kind: Kind, origin: str) -> Member:
        """The same object serves in each trial, so that what the tables hold for it is of use again."""
        self.spend(2 + len(self._attributes) // 8)
        number = self._recruited[name] = self._recruited.get(name, 0) + 1
        key = name, kind, origin, number
        if key not in self._recruits:
            self._recruits[key] = TrialMember(name, kind, origin)
        member = self._recruits[key]
        for (_, _, default), attribute in self._attributes.items():
            setattr(member, attribute, default)
        return member

    def take_back(self, mark: int) -> None:
        self.spend(1)
        while len(self.undo) > mark:
            setattr(*self.undo.pop())
        self._forget()

    def give_up(self) -> NoReturn:
        self.stop(None)

    def has_room_for(self, key: tuple[Value, ...], result: Value) -> bool:
        """Takes the room, if so. A long key is never kept, as it is slow to look up."""
        key_size = _size(key)
        if key_size > _LONGEST_KEY or self.room < 0:
            return False
        self.room -= key_size + _size(result)
        return True

    def _forget(self) -> None:
        for memo in self.memos:
            memo.clear()


def _size(value: Value) -> int:
    """About how many values it holds."""
    if isinstance(value, tuple):
        parts: tuple[Value, ...] = value  # pyright: ignore[reportUnknownVariableType]
        return len(parts) if len(parts) > _LONGEST_KEY else 1 + sum(map(_size, parts))
    return 1 + len(value) // 16 if isinstance(value, str) else 1
