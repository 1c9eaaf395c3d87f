"""Probes for FastAPI's dependencies.

The dependency itself stays as it is, so that overrides still find it. A mark
travels in its use_cache flag, and the solver solves marked dependencies apart,
which also shows a refusal by one of their own dependencies. For one that asks
for a right, such a refusal only says that nobody has signed in, and does not count.
"""

from __future__ import annotations

import copy
import importlib
import typing
from typing import Any

from .events import journal
from .plan import plan
from .visits import Visit, is_refusal

CARRIED = ("background_tasks", "response", "dependency_cache")


class Mark:
    def __init__(self, place: int, use_cache: object) -> None:
        self.place, self.use_cache = place, use_cache

    def __bool__(self) -> bool:
        return bool(self.use_cache)


def mark(place: int, value: Any) -> Any:
    """Marks a Depends, or the one in an Annotated type."""
    if hasattr(value, "__metadata__"):
        return _annotated(place, value)
    if not hasattr(value, "use_cache"):
        return value
    _patch_solver()
    marked = copy.copy(value)
    object.__setattr__(marked, "use_cache", Mark(place, value.use_cache))
    return marked


def _annotated(place: int, value: Any) -> Any:
    annotated: Any = getattr(typing, "Annotated", None) or importlib.import_module("typing_extensions").Annotated
    return annotated[(value.__origin__, *(mark(place, item) for item in value.__metadata__))]


def _patch_solver() -> None:
    utils: Any = importlib.import_module("fastapi.dependencies.utils")
    routing: Any = importlib.import_module("fastapi.routing")
    if not isinstance(utils.solve_dependencies, Solver):
        utils.solve_dependencies = routing.solve_dependencies = Solver(utils.solve_dependencies)


def _fields(solved: Any) -> dict[str, Any]:
    names = ("values", "errors", *CARRIED)
    return dict(zip(names, solved)) if isinstance(solved, tuple) else {name: getattr(solved, name) for name in names}


class Solver:
    def __init__(self, solve: Any) -> None:
        self.solve = solve

    async def __call__(self, *, dependant: Any, **context: Any) -> Any:
        if context.get("request") is None or not any(isinstance(sub.use_cache, Mark) for sub in dependant.dependencies):
            return await self.solve(dependant=dependant, **context)
        values: dict[str, Any] = {}
        errors: list[Any] = []
        for sub in dependant.dependencies:
            fields = await self.solve_one(type(dependant)(dependencies=[sub], path=dependant.path), context)
            context.update({name: fields[name] for name in CARRIED if name in fields})
            values.update(fields["values"])
            errors += fields["errors"]
        rest = copy.copy(dependant)
        object.__setattr__(rest, "dependencies", [])
        solved = await self.solve(dependant=rest, **context)
        _fields(solved)["values"].update(values)
        _fields(solved)["errors"][:0] = errors
        return solved

    async def solve_one(self, holder: Any, context: dict[str, Any]) -> dict[str, Any]:
        sub = holder.dependencies[0]
        overrides = getattr(context.get("dependency_overrides_provider"), "dependency_overrides", {})
        if not isinstance(sub.use_cache, Mark) or sub.call in overrides:
            return _fields(await self.solve(dependant=holder, **context))
        if plan.places[sub.use_cache.place].style == "right":
            shared = [inner for inner in sub.dependencies if inner.use_cache]
            first = _fields(await self(dependant=type(holder)(dependencies=shared, path=holder.path), **context))
            if first["errors"]:
                return {**first, "values": {}}
            context = {**context, **{name: first[name] for name in CARRIED if name in first}}
        visit = Visit(sub.use_cache.place)
        if visit.mutant != "dead":
            try:
                fields = _fields(await self.solve(dependant=holder, **context))
            except Exception as error:
                journal.note_error(error)
                if is_refusal(error):
                    visit.refuse()
                if not visit.refused or visit.mutant != "ignored":
                    raise
            else:
                if fields["errors"]:
                    visit.refuse()
                elif sub.name:
                    visit.allowed_with(fields["values"][sub.name])
                if not visit.refused or visit.mutant != "ignored":
                    return fields
        return {"values": {sub.name: visit.stand_in()} if sub.name else {}, "errors": []}
