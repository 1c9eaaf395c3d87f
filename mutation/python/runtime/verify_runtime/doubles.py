"""Tells a guard from a mock or a fake that a test has put in its place."""

from __future__ import annotations

import collections
import inspect
from typing import Any

from .plan import plan

runs: collections.Counter[str] = collections.Counter()


def count_run(guard: str) -> None:
    """Is the first thing that a guard does."""
    runs[guard] += 1


def belongs_to_test(callee: Any) -> bool:
    """Tells whether a callee is a mock, or is written in test code. It may still hand the call on to the guard."""
    function = callee.__func__ if inspect.ismethod(callee) else callee
    if inspect.isfunction(function):
        return _is_mock(vars(function).get("mock")) or plan.is_test_code(function.__code__.co_filename)
    return _is_mock(callee)


def _is_mock(value: object) -> bool:
    return any(base.__name__ == "NonCallableMock" for base in type(value).__mro__)
