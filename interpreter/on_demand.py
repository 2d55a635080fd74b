"""Lets a package offer names without loading their modules, so that each command loads only what it uses."""

import sys
from collections.abc import Callable
from importlib import import_module


def on_demand(package: str, modules: dict[str, list[str]]) -> Callable[[str], object]:
    """A `__getattr__` for the package. `modules` has the names that each of them provides."""
    homes = {name: module for module, names in modules.items() for name in names}

    def load(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        value = getattr(import_module(homes[name], package), name)
        setattr(sys.modules[package], name, value)
        return value

    return load
