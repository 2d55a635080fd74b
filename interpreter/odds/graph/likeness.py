"""Tells when two parts of a graph are alike, as those of like members are, so that their odds are found only once."""

from collections.abc import Hashable, Mapping

from ...core.primitives import Value
from ..chances import Weighted
from .nodes import Chance, Node, SignedSum

Odds = Weighted[Value]
_MOST_IN_ALL = 100_000
_MOST_OUTCOMES = 2_000


class Likenesses:
    """The odds of small parts, by their shapes. One serves all the cases of a sweep."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[Odds, object]] = {}
        self._outcomes = 0

    def find(self, shape: Hashable | None) -> Odds | None:
        kept = self._kept.get(shape)
        return kept and kept[0]

    def keep(self, shape: Hashable | None, odds: Odds, named: object) -> None:
        """What the shape has `named` by its id is kept too, lest something else come to have the same."""
        if shape is not None and self._outcomes < _MOST_IN_ALL and len(odds[0]) <= _MOST_OUTCOMES:
            self._kept[shape] = odds, named
            self._outcomes += (20 + len(odds[0])) * (1 + odds[1].bit_length() // 500)


def named_in(region: list[Node], sources: Mapping[Node, Odds]) -> list[Value]:
    return [sources.get(each) if type(each) is Node else each for node in region for each in node.arguments]


def shape_of(region: list[Node], sources: Mapping[Node, Odds]) -> Hashable | None:
    """All that the odds of a region's last node rest on. None if it rolls dice of its own, or reads many outcomes."""
    places: dict[Node, int] = {}
    shape: list[Hashable] = []
    for node in region:
        if isinstance(node.operation, Chance):
            return None
        shape.append(node.operation.signs if isinstance(node.operation, SignedSum) else node.operation)
        for argument in node.arguments:
            if type(argument) is not Node:
                shape.append(argument if type(argument) is int else (None, id(argument)))
            elif argument in places:
                shape.append((places[argument],))
            elif len(sources[argument][0]) > _MOST_OUTCOMES:
                return None
            else:
                places[argument] = len(places)
                shape.append((id(sources[argument]), None))
        places[node] = len(places)
    for source, place in places.items():
        if source in sources:
            shape += [(place, places[condition], holds) for condition, holds in source.guard if condition in places]
    return tuple(shape)
