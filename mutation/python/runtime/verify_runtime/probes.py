"""What instrumented code calls. Every module sees this one as a built-in name."""

from __future__ import annotations

import contextvars
import inspect
import sys
from types import FrameType
from typing import Any, Callable

from .doubles import count_run
from .events import journal
from .forgery import filled_errors, forged
from .middleware import register, use, wrap
from .plan import plan
from .seams import Seam
from .visits import Visit, is_refusal, settle

__all__ = [
    "Seam",
    "call",
    "caught",
    "count_run",
    "filled_errors",
    "forged",
    "inline",
    "negate",
    "ran",
    "register",
    "stays",
    "switch",
    "test",
    "unless_dropped",
    "use",
    "wrap",
]

_NO_VARIABLE = object()
_visits: contextvars.ContextVar[dict[int, tuple[FrameType, Visit]]] = contextvars.ContextVar("verify_visits")


def _begin(place: int, callee: object = None) -> Visit:
    visit = Visit(place, callee)
    _visits.set({**_visits.get({}), place: (sys._getframe(2), visit)})
    return visit


def _current(place: int) -> Visit | None:
    """Gives the visit that the probe's caller has made in this same run of its function."""
    frame, visit = _visits.get({}).get(place, (None, None))
    return visit if frame is sys._getframe(2) else None


def call(place: int, guard: Callable[..., Any]) -> Callable[..., Any]:
    """Gives what to call in place of a guard."""
    visit = _begin(place, guard)
    if not visit.reached:
        return guard

    def run(*args: Any, **kwargs: Any) -> Any:
        if visit.mutant == "unawaited":
            visit.result = pending = guard(*args, **kwargs)
            if inspect.iscoroutine(pending):
                pending.close()
            return _ready(pending)
        if visit.mutant == "dead":
            visit.result = visit.stand_in()
            return _ready(visit.result) if visit.site.asynchronous else visit.result
        return settle(lambda: guard(*args, **kwargs), lambda value: _returned(visit, value), lambda error: _raised(visit, error))

    return run


async def _ready(value: object) -> object:
    return value


def _returned(visit: Visit, value: Any) -> Any:
    site = visit.site
    if not site.tests and not site.raises and bool(value) != (site.allow == "true"):
        visit.refuse()
    elif not site.tests:
        visit.allowed_with(value)
    if visit.mutant == "ignored" and site.allow and not (site.data and value):
        value = visit.stand_in()
    visit.result = value
    return value


def _raised(visit: Visit, error: Exception) -> Any:
    refused = visit.site.raises and is_refusal(error)
    if refused:
        visit.refuse()
    else:
        visit.report(erred=True)
    if visit.mutant != ("ignored" if refused else "fail-open"):
        raise error
    visit.mutant, visit.result = "ignored", visit.stand_in()
    return visit.result


def test(place: int, span: str, value: Any, variable: object = _NO_VARIABLE) -> Any:
    """Watches a condition that reads a verdict, unless its variable holds something else by now."""
    visit = _current(place)
    if visit is None or span not in visit.site.tests or variable is not _NO_VARIABLE and variable is not visit.result:
        return value
    return _judge(visit, visit.site.tests[span], value)


def inline(place: int, value: Any) -> Any:
    visit = _begin(place)
    return _judge(visit, next(iter(visit.site.tests.values())), value)


def switch(place: int, subject: Any, labels: tuple[Any, ...]) -> Any:
    """Watches a match that admits these labels, or denies them. A mutant gives it a subject that gets through."""
    visit = _begin(place)
    admits, matches = next(iter(visit.site.tests.values())), subject in labels
    if bool(_judge(visit, admits, matches)) == matches:
        return subject
    return labels[-1] if admits else object()


def _judge(visit: Visit, allow: bool, value: Any) -> Any:
    if bool(value) == allow:
        if not visit.refused and visit.result is not None:
            visit.allowed_with(visit.result)
        return value
    visit.refuse()
    if visit.mutant not in ("dead", "ignored"):
        return value
    journal.tainted = journal.tainted or visit.site.data
    return None if visit.site.allow == "null" and not allow else allow


def stays(place: int) -> bool:
    """Tells whether a refusing branch is to lose its exit."""
    visit = _current(place)
    if visit is None or not visit.refused or visit.mutant != "no-return":
        return False
    journal.tainted = journal.tainted or visit.site.data
    return True


def caught() -> None:
    journal.note_error(sys.exc_info()[1])


def ran(index: int) -> bool:
    """Records that changed code runs, and tells whether it is to be sabotaged."""
    target = plan.targets[index]
    journal.once(index, e="ran", changed=target.changed, sabotages=[target.id] if target.id else [])
    return bool(target.id) and target.id == journal.mutant


def negate(index: int, value: Any) -> Any:
    return not value if ran(index) else value


def unless_dropped(index: int, value: Any) -> Any:
    return None if ran(index) else value
