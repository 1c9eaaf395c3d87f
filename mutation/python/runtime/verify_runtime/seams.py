"""Tells whether the running code came through a seam, across threads and tasks too."""

from __future__ import annotations

import concurrent.futures
import contextvars
import sys
import threading
from types import FrameType
from typing import Any, Callable

from .events import journal
from .plan import plan

_inside: contextvars.ContextVar[tuple[str, ...]] = contextvars.ContextVar("verify_seams", default=())
_entered: set[str] = set()

by_code: dict[tuple[str, int], str] = {}
"""The seams that only the stack can show, generators and lambdas, by their file and first line."""


class Seam:
    """Stands around the body of a seam."""

    def __init__(self, key: str) -> None:
        self.key = key

    def __enter__(self) -> None:
        _entered.add(self.key)
        self.before = _inside.get()
        _inside.set((*self.before, self.key))

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        _inside.set(self.before)
        journal.note_error(error)


def came_through(key: str) -> bool | None:
    """Gives None where it cannot be told, as in a worker that takes its jobs from a queue."""
    if not key or key in _inside.get():
        return True
    frame: FrameType | None = sys._getframe()
    from_test = False
    while frame is not None:
        code = frame.f_code
        if by_code.get((code.co_filename, code.co_firstlineno)) == key:
            return True
        from_test = from_test or plan.is_test_code(code.co_filename)
        frame = frame.f_back
    return False if from_test or _inside.get() or key not in _entered else None


def _carrying(work: Callable[..., Any]) -> Callable[..., Any]:
    seams = _inside.get()

    def run(*args: Any, **kwargs: Any) -> Any:
        _inside.set(seams)
        return work(*args, **kwargs)

    return run


def follow_threads() -> None:
    """Makes a new thread, and a job in a pool, count as inside the seams that started it."""
    start, submit = threading.Thread.start, concurrent.futures.ThreadPoolExecutor.submit

    def start_inside(self: Any) -> None:
        if _inside.get():
            self.run = _carrying(self.run)
        start(self)

    def submit_inside(self: Any, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        return submit(self, _carrying(fn), *args, **kwargs)

    threading.Thread.start = start_inside  # type: ignore[method-assign]
    concurrent.futures.ThreadPoolExecutor.submit = submit_inside  # type: ignore[method-assign]
