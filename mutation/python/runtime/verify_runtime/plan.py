"""What to instrument, as plan.go writes it."""

from __future__ import annotations

import json
import os
from typing import Any, NamedTuple


class Site(NamedTuple):
    """One site; see scriptsite.Site."""

    id: str
    guard: str
    seam: str
    counted: str
    among: list[Any] | None
    tests: dict[str, bool]
    exits: list[str]
    raises: bool
    allow: str
    data: bool
    asynchronous: bool
    parts: int


class Place(NamedTuple):
    """An expression, and the sites that share it."""

    file: str
    form: str
    style: str
    span: str
    next: str
    sites: list[Site]


class Target(NamedTuple):
    """Changed code; see script.Target."""

    file: str
    span: str
    kind: str
    id: str
    changed: bool


class Plan:
    """The plan that lies beside this package."""

    def __init__(self) -> None:
        self.home = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
        with open(os.path.join(self.home, "plan.json"), encoding="utf-8") as file:
            data = json.load(file)
        self.dir: str = os.path.realpath(data["dir"])
        self.origin: str = os.path.realpath(data["origin"]) if data["origin"] else self.dir
        self.skip: list[str] = data["skip"]
        self.places = [Place(**{**p, "sites": [Site(**s) for s in p["sites"]]}) for p in data["places"]]
        self.targets = [Target(**t) for t in data["targets"]]
        self.seams: dict[str, list[str]] = data["seams"]
        self.guards: dict[str, list[str]] = data["guards"]
        self.modules: dict[str, str] = data["modules"]
        self.test_files = set(data["test_files"])
        self.files = {p.file for p in self.places} | {t.file for t in self.targets} | set(self.seams) | set(self.guards)
        self._relative: dict[str, str] = {}

    def relative(self, path: str) -> str:
        """Gives a file's path in the project, or "" for a file outside it or among its dependencies."""
        if path not in self._relative:
            inside = below(self.dir, os.path.realpath(path)) if not path.startswith("<") else ""
            self._relative[path] = inside.replace(os.sep, "/")
        return self._relative[path]

    def is_test_code(self, path: str) -> bool:
        file = self.relative(path)
        return file in self.test_files or file.endswith("conftest.py") or "/tests/" in "/" + file


def below(folder: str, path: str) -> str:
    """Gives the rest of a path below a folder, or "" if it is elsewhere or in an installed package."""
    rest = path[len(folder) + 1 :] if path.startswith(folder + os.sep) else ""
    return "" if "site-packages" in rest else rest


plan = Plan()
