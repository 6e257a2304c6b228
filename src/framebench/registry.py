"""Named things of one kind, built in or added by other packages."""

import importlib
import pkgutil
import threading
from functools import cached_property
from importlib import metadata
from typing import Generic, TypeVar

from framebench.errors import InputError, unknown_name

T = TypeVar("T")


def canonical(name: str) -> str:
    """A name as it is registered: lower case, with hyphens between its words."""
    return "-".join(name.lower().replace("_", " ").split())


class Registry(Generic[T]):
    """Games, views or back ends by name.

    Built-ins register themselves when their module is imported, and the first look-up imports
    every module of `package`, so those modules must import heavy libraries only on use. Another
    package adds one through the entry-point group `group`: the entry point's name is the name,
    and its object is the thing itself. A plug-in is loaded only when it is asked for, so a
    broken one breaks nothing else.
    """

    def __init__(self, kind: str, package: str, group: str) -> None:
        self._kind = kind
        self._package = package
        self._group = group
        self._items: dict[str, T] = {}
        self._scanned = False
        self._lock = threading.RLock()

    def register(self, name: str, item: T) -> T:
        """Add `item` under a name that is not yet taken, and return it."""
        if self._items.setdefault(canonical(name), item) is not item:
            raise InputError(f"A {self._kind} named {name!r} exists already. Pick another name.")
        return item

    def get(self, name: str) -> T:
        """The item called `name`, whatever its letter case."""
        self._scan()
        key = canonical(name)
        if key not in self._items:
            plugin = self._plugins.get(key)
            if plugin is None:
                raise unknown_name(self._kind, name, self.names())
            try:
                self._items[key] = plugin.load()
            except Exception as error:
                raise InputError(
                    f"The {self._kind} plug-in {key!r} ({plugin.value}) failed to load: {error}. "
                    "Repair or uninstall its package."
                ) from error
        return self._items[key]

    def names(self) -> list[str]:
        """Every name, plug-ins included, sorted."""
        self._scan()
        return sorted({*self._items, *self._plugins})

    @cached_property
    def _plugins(self) -> dict[str, metadata.EntryPoint]:
        return {canonical(point.name): point for point in metadata.entry_points(group=self._group)}

    def _scan(self) -> None:
        with self._lock:
            if self._scanned:
                return
            for module in pkgutil.iter_modules(importlib.import_module(self._package).__path__):
                importlib.import_module(f"{self._package}.{module.name}")
            self._scanned = True
