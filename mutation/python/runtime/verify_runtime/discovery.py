"""Tells which tests a plain run of unittest leaves out; see discovery.go."""

from __future__ import annotations

import functools
import os
import sys
import unittest
from types import ModuleType
from typing import Any, Iterator

from .plan import plan


def cases(suite: Any) -> Iterator[Any]:
    for test in suite:
        yield from cases(test) if isinstance(test, unittest.TestSuite) else [test]


class Discovery:
    def __init__(self) -> None:
        # It stays None for a project that has another runner.
        self.stranded: dict[str, str] | None = None
        # Says, by test id, why a test is not run.
        self.left_out: dict[str, str] = {}

    def judge(self, test: str, module: ModuleType, case: type, method: str) -> None:
        """Notes a test that was collected from a module, if unittest would not get to it."""
        if self.stranded is None or not issubclass(case, unittest.TestCase):
            return
        unit = test.partition("::")[0]
        chooser = chooser_of(module)
        name = os.path.basename(unit)
        if chooser is not None and key(case, method) in chosen_by(chooser, "test*.py" if name.startswith("test") else name):
            # A package may load a file that discovery would not find, but a file cannot load itself.
            if chooser is not module:
                return
        elif chooser is not None:
            self.left_out[test] = f"load_tests in {plan.relative(str(chooser.__file__))} leaves this test out"
        if unit in self.stranded:
            self.left_out[test] = self.stranded[unit]


def key(case: type, method: str) -> tuple[str, str, str]:
    """Names a test, whichever way its module was imported."""
    return case.__module__.rpartition(".")[2], case.__name__, method


def chooser_of(module: ModuleType) -> ModuleType | None:
    """Gives the outermost package of a module, or else itself, that has a load_tests. Discovery leaves all below to that."""
    parts = module.__name__.split(".")
    packages = [sys.modules.get(".".join(parts[:n])) for n in range(1, len(parts))]
    return next((m for m in [*packages, module] if hasattr(m, "load_tests")), None)


@functools.lru_cache(maxsize=None)
def chosen_by(chooser: ModuleType, pattern: str) -> set[tuple[str, str, str]]:
    loader = unittest.TestLoader()
    if hasattr(chooser, "__path__"):
        folder = os.path.dirname(str(chooser.__file__))
        top = os.path.normpath(os.path.join(folder, *[os.pardir for _ in chooser.__name__.split(".")]))
        suite = loader.discover(folder, pattern, top)
    else:
        suite = loader.loadTestsFromModule(chooser, pattern=pattern)
    return {key(type(test), test._testMethodName) for test in cases(suite)}


discovery = Discovery()
