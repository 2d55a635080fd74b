"""Light dataclasses for trees. They compare by identity, so that one can be a key.

They share their methods, as generating those for each of some 200 classes would double a command's time.
"""

from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields
from typing import Any, NoReturn, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def record(cls: type[T]) -> type[T]:
    """Make a dataclass that is filled in over time."""
    made: Any = _without_methods(cls)
    factories = [(each.name, each.default_factory) for each in fields(made) if each.default_factory is not MISSING]

    def start(self: Any, *values: object, **named: object) -> None:
        _fill(self, *values, **named)
        for name, factory in factories:
            if name not in self.__dict__:
                self.__dict__[name] = factory()

    made.__init__ = start
    return cls


@dataclass_transform(eq_default=False, frozen_default=True)
def node(cls: type[T]) -> type[T]:
    """Make a frozen dataclass. Its defaults must be plain values."""
    cls.__init__ = _fill
    cls.__setattr__ = _refuse
    return _without_methods(cls)


def _without_methods(cls: type[T]) -> type[T]:
    # With no docstring, one would be made from its signature, which is slow.
    cls.__doc__ = cls.__doc__ or cls.__name__
    return dataclass(init=False, eq=False, repr=False)(cls)


def _fill(self: Any, *values: object, **named: object) -> None:
    # This loop takes less than half as long as `update(zip(...))`, and every node is made by it.
    own, names = self.__dict__, iter(self.__match_args__)
    for value in values:
        own[next(names)] = value
    if named:
        own.update(named)


def _refuse(self: object, name: str, value: object) -> NoReturn:
    raise FrozenInstanceError(f"cannot assign to {type(self).__name__}.{name}")
