"""Values in place of the data that a guard gives when it allows.

The best one is real: a copy of what the guard gave in a run with no mutant.
"""

from __future__ import annotations

import hashlib
import os
import pathlib
import pickle
import tempfile
from typing import Any

from .events import journal
from .plan import plan

LARGEST = 1 << 16

_open = open
_tried: set[str] = set()


class Anything(str):
    """Bears most uses: it has every attribute and item, can be called, and is valid JSON."""

    def __getattr__(self, name: str) -> Anything:
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __getitem__(self, key: object) -> Anything:
        return self

    def __call__(self, *args: object, **kwargs: object) -> Anything:
        return self

    def __contains__(self, item: object) -> bool:
        return True


ANYTHING = Anything("stand-in")


class Place:
    """A path that a guard has allowed. It may have gone with its test, so its stand-in is a new, empty one of the same kind."""

    def __init__(self, path: pathlib.Path) -> None:
        self.name, self.is_folder = path.name or "root", path.is_dir()

    def make(self) -> pathlib.Path:
        path = pathlib.Path(tempfile.mkdtemp(dir=os.path.join(plan.home, "standins")), self.name)
        if self.is_folder:
            path.mkdir()
        else:
            path.touch()
        return path


def _path(key: str) -> str:
    return os.path.join(plan.home, "standins", hashlib.sha256(key.encode()).hexdigest())


def keep(key: str, value: object) -> None:
    """Keeps the first value that is seen for a key, if it can be copied."""
    if journal.mutant or key in _tried:
        return
    _tried.add(key)
    try:
        data = pickle.dumps(Place(value) if isinstance(value, pathlib.Path) else value)
        if len(data) <= LARGEST:
            with _open(_path(key), "xb") as file:
                file.write(data)
    except Exception:
        return


def recall(key: str, fallback: Any, taint: bool = True) -> Any:
    """Gives the value kept for a key. With taint, errors from now on are put down to it."""
    journal.tainted = journal.tainted or taint
    try:
        with _open(_path(key), "rb") as file:
            value = pickle.load(file)
        return value.make() if isinstance(value, Place) else value
    except Exception:
        return fallback
