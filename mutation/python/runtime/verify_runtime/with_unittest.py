"""Collects and runs tests with unittest, or with Django's runner, where pytest is not at hand."""

from __future__ import annotations

import importlib
import os
import re
import sys
import traceback
import unittest
from typing import Any, Callable

from .discovery import cases, discovery
from .events import journal
from .plan import plan
from .suite import Job, Outcome, advised


class Result(unittest.TestResult):
    def __init__(self, names: dict[int, str]) -> None:
        super().__init__()
        self.names = names
        self.outcome: Outcome | None = None

    def startTest(self, test: Any) -> None:
        self.outcome = Outcome(self.names[id(test)])
        if self.outcome.status == "skipped":
            setattr(test, test._testMethodName, unittest.skip(self.outcome.output)(lambda: None))
            test.setUp = lambda: test.skipTest("the policy skips this test")

    def stopTest(self, test: Any) -> None:
        if self.outcome is not None:
            self.outcome.end()
        self.outcome = None

    def addError(self, test: Any, err: Any) -> None:
        output = "".join(traceback.format_exception(*err))
        if self.outcome is None:
            journal.emit(e="error", output=advised(output))
            return
        in_set_up = any(frame.f_code.co_name in ("setUp", "asyncSetUp") for frame, _ in traceback.walk_tb(err[2]))
        self.outcome.note_error(err[1], output, isinstance(err[1], AssertionError), in_set_up)

    addFailure = addError

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        if err is not None:
            self.addError(test, err)

    def addSkip(self, test: Any, reason: str) -> None:
        outcome = self.outcome or (Outcome(self.names[id(test)]) if id(test) in self.names else None)
        if outcome is None:
            journal.emit(e="error", output="skipped: " + reason)
            return
        outcome.note("skipped", reason)
        outcome.end()

    def addExpectedFailure(self, test: Any, err: Any) -> None:
        self.addSkip(test, "the test is expected to fail")


def load(path: str, unit: str) -> list[tuple[str, Any]]:
    folder, name = os.path.split(os.path.splitext(os.path.abspath(path))[0])
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name = package + "." + name
    if folder not in sys.path:
        sys.path.append(folder)
    module = importlib.import_module(name)
    suite = unittest.defaultTestLoader.loadTestsFromModule(module)
    found = [(f"{unit}::{type(test).__name__}::{test._testMethodName}", test) for test in cases(suite)]
    for name, test in found:
        discovery.judge(name, module, type(test), test._testMethodName)
    return found


def start_django() -> Any:
    with open("manage.py", encoding="utf-8") as file:
        settings = re.search(r"""DJANGO_SETTINGS_MODULE["'],\s*["']([\w.]+)""", file.read())
    if settings:
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", settings.group(1))
    importlib.import_module("django").setup()
    runner = importlib.import_module("django.test.utils").get_runner(importlib.import_module("django.conf").settings)
    django = runner(verbosity=0, interactive=False)
    django.setup_test_environment()
    # The URLs would otherwise be loaded again in every job.
    importlib.import_module("django.urls").get_resolver().url_patterns  # noqa: B018
    return django


def in_memory() -> bool:
    """Whether Django's test databases all live in this process, so that each fork gets its own copy."""
    connections = importlib.import_module("django.db").connections.all()
    return all(c.vendor == "sqlite" and c.settings_dict["TEST"]["NAME"] in (None, ":memory:") for c in connections)


def main(files: list[str], serve: Callable[[Callable[[Job], None]], None], is_django: bool) -> bool:
    django = start_django() if is_django else None
    tests: list[tuple[str, Any]] = []
    errors: dict[str, str] = {}
    for path in files:
        unit = plan.relative(os.path.abspath(path))
        try:
            found = load(path, unit)
        except (Exception, SystemExit):
            errors[unit] = advised(traceback.format_exc())
            continue
        tests += found
        if not found:
            errors[unit] = f"unittest finds no test in {unit}, and pytest is not installed; run: {sys.executable} -m pip install pytest"

    if django and in_memory():
        # Migrations cost more than most test files, and would otherwise run again in every job.
        django.setup_databases(aliases=django.get_databases(unittest.TestSuite(test for _, test in tests)))
        django = None

    def run(job: Job) -> None:
        if job.unit in errors:
            journal.emit(e="error", output=errors[job.unit])
        suite = unittest.TestSuite(test for name, test in tests if job.wants(name))
        databases = django.setup_databases(aliases=django.get_databases(suite)) if django else None
        suite.run(Result({id(test): name for name, test in tests}))
        if django:
            django.teardown_databases(databases)

    serve(run)
    return True
