"""Lets a fork that waits for its job copy the memory that it shares with its parent.

Python writes to whatever it reads, so a short test spends most of its time in
copy-on-write faults. Linux can take them ahead of time, and in bulk."""

from __future__ import annotations

import contextlib
import sys
from typing import Callable, Iterator

MADV_POPULATE_WRITE = 23
STEP = 1 << 18
# A larger host is left shared: each of its forks would hold a whole copy.
MOST = 96 << 20


def spans() -> Iterator[tuple[int, int]]:
    with open("/proc/self/maps", encoding="utf-8", errors="replace") as maps:
        for span, mode, *_ in map(str.split, maps.readlines()):
            if mode == "rw-p":
                start, end = (int(address, 16) for address in span.split("-"))
                yield from ((at, min(STEP, end - at)) for at in range(start, end, STEP))


def copier() -> Callable[[Callable[[], bool]], None]:
    """Gives a function that copies pages while its argument says to go on. It may copy none."""
    steps: list[tuple[int, int]] = []
    if sys.platform == "linux":
        with contextlib.suppress(ImportError, OSError, AttributeError):
            import ctypes

            advise = ctypes.CDLL(None).madvise
            advise.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]
            steps = list(spans())
    if sum(size for _, size in steps) > MOST:
        steps = []

    def copy(waiting: Callable[[], bool]) -> None:
        for at, size in steps:
            if not waiting():
                return
            advise(at, size, MADV_POPULATE_WRITE)

    return copy
