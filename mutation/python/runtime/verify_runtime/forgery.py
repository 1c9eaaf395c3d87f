"""Replaces a function's result by a wrong one of the same shape; see mutation.Forging."""

from __future__ import annotations

import contextlib
import enum
import numbers
import os
import pickle
import sys
from io import FileIO
from typing import Any

from .events import journal
from .plan import plan

JUNK = "Zq"
# Stands for what cannot be imitated. It is no text, which a web framework would take for a good response.
OPAQUE = Ellipsis
# A large text or list is longer than the true one, and a large number is beyond every process id.
LARGE_TEXT, LARGE_NUMBER = 500, 10_000_000
KEPT = os.path.join(os.path.dirname(plan.home), "forged")

_has_kept = False


def forged(function: str, value: Any) -> Any:
    """Gives what a function is to return in place of a value."""
    how, _, chosen = journal.forgery.partition(" ")
    if chosen != function:
        return value
    if how == "fill":
        try:
            with FileIO(KEPT) as file:
                return _fill(value, pickle.load(file))
        except (OSError, EOFError):
            return value
    wrong = _Forger(how == "large").forge(value)
    _keep(wrong)
    return wrong


def filled_errors(function: str) -> tuple[type[Exception], ...]:
    """Gives the errors that stand for a missing result: those that come of using a value that a sabotage took away."""
    return (AttributeError, TypeError) if journal.forgery == "fill " + function else ()


def _keep(wrong: object) -> None:
    global _has_kept
    if not _has_kept:
        _has_kept = True
        with contextlib.suppress(Exception), FileIO(KEPT, "w") as file:  # what cannot be kept fills no gap
            file.write(pickle.dumps(wrong))


def _fields(value: object) -> dict[str, Any] | None:
    """Gives the fields of an instance of one of the project's own classes."""
    file = getattr(sys.modules.get(type(value).__module__), "__file__", None)
    if not file or not plan.relative(file) or isinstance(value, (enum.Enum, type)):
        return None
    slots = [name for base in type(value).__mro__ for name in vars(base).get("__slots__", ()) if not name.startswith("__")]
    return {**{name: getattr(value, name) for name in slots if hasattr(value, name)}, **getattr(value, "__dict__", {})}


def _instance(like: object, fields: dict[str, Any]) -> object:
    try:
        made = object.__new__(type(like))
        for name, value in fields.items():
            object.__setattr__(made, name, value)
    except (AttributeError, TypeError):
        return OPAQUE
    return made


class _Forger:
    """Leaves no part of a value as it is."""

    def __init__(self, large: bool) -> None:
        self.large = large
        self.made: dict[int, tuple[object, object]] = {}

    def forge(self, value: Any) -> Any:
        if id(value) not in self.made:
            self.made[id(value)] = value, JUNK  # for a value that holds itself
            self.made[id(value)] = value, self.imitate(value)
        return self.made[id(value)][1]

    def imitate(self, value: Any) -> Any:
        if value is None:
            return JUNK
        if isinstance(value, bool):
            return not value
        if isinstance(value, (str, bytes)):
            text = JUNK * (len(value) // len(JUNK) + LARGE_TEXT if self.large else 1)
            return text if isinstance(value, str) else text.encode()
        if isinstance(value, numbers.Number) and not isinstance(value, enum.Enum):
            return self.number(value)
        if isinstance(value, tuple):
            return tuple.__new__(type(value) if hasattr(value, "_fields") else tuple, map(self.forge, value))
        if isinstance(value, list):
            items = [self.forge(item) for item in value]
            return (items if self.large else []) + (items[:1] or [JUNK])
        if isinstance(value, (set, frozenset)):
            return {JUNK + str(i) for i in range(len(value) + 1 if self.large else 1)}
        if isinstance(value, dict):
            entries = {key: self.forge(item) for key, item in value.items()}
            return {**entries, JUNK: JUNK} if self.large or not entries else entries
        fields = _fields(value)
        return OPAQUE if fields is None else _instance(value, {name: self.forge(item) for name, item in fields.items()})

    def number(self, value: Any) -> Any:
        number = LARGE_NUMBER if self.large else 1
        return type(value)(number + 1 if value == number else number)


def _fill(value: Any, wrong: Any) -> Any:
    """Takes from a wrong value what is missing in a value, or in its fields."""
    if isinstance(value, dict) and not value:
        return {JUNK: JUNK}  # the true keys may be what the test is about
    if isinstance(value, dict) and isinstance(wrong, dict):
        return {key: _fill(item, wrong[key]) if key in wrong else item for key, item in value.items()}
    if value is None or isinstance(value, (str, bytes, numbers.Number, tuple, list, set, frozenset)) and not value:
        return wrong
    if type(value) is not type(wrong):
        return value
    if isinstance(value, tuple) and len(value) == len(wrong):
        return tuple.__new__(type(value), map(_fill, value, wrong))
    fields = _fields(value)
    return _instance(value, _fill(fields, _fields(wrong))) if fields else value
