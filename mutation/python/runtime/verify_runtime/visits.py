"""One run of an instrumented place."""

from __future__ import annotations

import inspect
from typing import Any, Callable

from . import doubles, seams, standins
from .events import journal
from .plan import Site, plan

LITERALS = {"true": True, "false": False, "null": None}


class Visit:
    """Records the sites that a run of a place reaches, and knows the mutant that acts on it."""

    def __init__(self, place: int, callee: object = None) -> None:
        self.reached: list[tuple[Site, bool]] = []
        self.site, self.mutant = plan.places[place].sites[0], ""
        self.refused = False
        self.callee = callee
        self.result: object = None
        for site in plan.places[place].sites:
            through = seams.came_through(site.seam) if _is_guard(callee, site.among) else False
            if through is False:
                continue
            self.reached.append((site, through is None))
            if not self.mutant:
                self.site = site
            if journal.mutant.startswith(site.id + "/"):
                self.mutant = journal.mutant.rpartition("/")[2]
        self.runs = doubles.runs[self.site.counted]
        self.report()

    def report(self, **what: bool) -> None:
        for site, unsure in self.reached:
            journal.emit(e="reach", site=site.id, unsure=unsure, **what)

    def refuse(self) -> None:
        self.refused = True
        guard = self.site.counted
        skipped = bool(guard) and doubles.runs[guard] == self.runs
        doubled = skipped and (self.callee is all or doubles.belongs_to_test(self.callee))
        self.report(refused=not doubled, doubled=doubled)

    def stand_in(self) -> Any:
        """Gives a result that allows."""
        site = self.site
        if not site.data and (site.allow or not site.tests and not site.parts):
            return LITERALS.get(site.allow)
        return standins.recall(site.guard, (standins.ANYTHING,) * site.parts or standins.ANYTHING, taint=site.data)

    def allowed_with(self, value: object) -> None:
        if self.site.data or not self.site.allow:
            standins.keep(self.site.guard, value)


def _is_guard(callee: Any, among: list[Any] | None) -> bool:
    if among is None:
        return True
    file, first, last = among
    for _ in range(8):
        code = getattr(callee, "__code__", None)
        if inspect.iscode(code) and first <= code.co_firstlineno <= last and plan.relative(code.co_filename) == file:
            return True
        inner = getattr(callee, "__wrapped__", None) or getattr(callee, "func", None)
        callee = inner or type(callee).__call__
    return False


def settle(run: Callable[[], Any], done: Callable[[Any], Any], failed: Callable[[Exception], Any]) -> Any:
    """Runs code that may be async, and gives what done or failed make of its end."""
    try:
        result = run()
    except Exception as error:
        return failed(error)
    if not inspect.iscoroutine(result):
        return done(result)

    async def later() -> Any:
        try:
            value = await result
        except Exception as error:
            outcome = failed(error)
        else:
            outcome = done(value)
        return await outcome if inspect.iscoroutine(outcome) else outcome

    return later()


def is_refusal(error: Exception) -> bool:
    """Tells a raised refusal from a slip in the guard's own code."""
    return not isinstance(error, (AttributeError, TypeError, NameError))
