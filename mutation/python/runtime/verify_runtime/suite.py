"""What the runners for pytest and unittest share."""

from __future__ import annotations

import re
import sys
import time
import traceback
from typing import Any

from . import importing
from .discovery import discovery
from .events import journal
from .plan import plan

GRAVITY = ["failed", "crashed", "not-run", "skipped", "passed"]


class Job:
    """One run of tests of one file; see request in host.go."""

    def __init__(self, request: dict[str, Any]) -> None:
        self.id: int = request["id"]
        self.unit: str = request["unit"]
        self.tests: list[str] | None = request["tests"]
        self.done: list[str] = request["done"] or []
        self.mutant: str = request["mutant"]
        self.forgery: str = request["forgery"]
        self.plain: bool = request["plain"]
        self.log: str = request["log"]
        self.folder: str = request["folder"]
        plan.test_files.add(self.unit)

    def wants(self, test: str) -> bool:
        if test.partition("::")[0] != self.unit or test in self.done:
            return False
        return self.tests is None or test in self.tests or test.partition("[")[0] in self.tests


class Outcome:
    """Gathers how one test ends, from its set-up to its tear-down."""

    def __init__(self, test: str) -> None:
        self.test, self.status, self.output = test, "passed", ""
        self.started = time.perf_counter()
        journal.begin(test)
        name = test.partition("[")[0].rpartition("::")[2]
        if any(re.search(pattern, test) or re.search(pattern, name) for pattern in plan.skip):
            self.note("skipped", "the policy skips this test")
        elif test in discovery.left_out:
            self.note("skipped", discovery.left_out[test])

    def note(self, status: str, output: str) -> None:
        if GRAVITY.index(status) < GRAVITY.index(self.status):
            self.status, self.output = status, output

    def note_error(self, error: BaseException, output: str, asserted: bool, in_set_up: bool) -> None:
        """Only the test's own finding is a failure. Under a site's mutant that includes
        tripping, in the test's own code, over an answer that is not the refusal it expected."""
        frames = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
        own = [path for path in frames if plan.relative(path)]
        in_test = not own or plan.is_test_code(own[-1])
        at_site = bool(journal.mutant) and ":" not in journal.mutant
        if in_set_up:
            self.note("crashed" if journal.mutant else "not-run", advised(output, error))
        elif in_test and (asserted or at_site and isinstance(error, (LookupError, TypeError, AttributeError))):
            self.note("failed", output)
        else:
            self.note("not-run" if isinstance(error, ImportError) and not journal.mutant else "crashed", advised(output, error))

    def end(self) -> None:
        stray = importing.stray_module()
        if stray:
            self.status, self.output = "not-run", stray
        journal.emit(e="end", test=self.test, status=self.status, output=self.output, ms=1000 * (time.perf_counter() - self.started))


def advised(output: str, error: object = None) -> str:
    """Puts the next step first where a module is missing."""
    missing = re.search(r"No module named '([^']+)'", f"{error or ''} {output}")
    if missing is None:
        return output
    return (
        f"{sys.executable} has no module {missing.group(1)}; install the project's dependencies "
        f"(pip install -r requirements.txt, pip install -e . or uv sync)\n{output[-4000:]}"
    )
