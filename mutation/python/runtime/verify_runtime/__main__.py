"""Collects the test files that an order names; see order in host.go. With a job in
the order it runs that job; without, it serves jobs."""

from __future__ import annotations

import importlib.util
import json
import os
import re
import site
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any, Callable

from . import importing
from .discovery import discovery
from .events import JOB_VARIABLE, journal
from .forking import Server
from .plan import plan
from .suite import Job, advised


class Auditor:
    """Notes the files that are read outside the project, and whether anything is written."""

    def __init__(self) -> None:
        self.wrote = False
        self.known = (
            plan.dir,
            os.path.dirname(plan.home),
            sys.prefix,
            sys.base_prefix,
            *site.getsitepackages(),
            "/proc/",
            "/sys/",
            "/dev/",
        )
        self.made: set[str] = set()

    def __call__(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(args[0], (str, os.PathLike)):
            self.opened(os.path.abspath(args[0]), bool(args[2] & (os.O_WRONLY | os.O_RDWR)))
        elif event == "sqlite3.connect":
            self.wrote = self.wrote or "memory" not in str(args[0])
        elif event == "tempfile.mkdtemp":
            self.wrote = True

    def opened(self, path: str, writes: bool) -> None:
        if writes:
            self.made.add(path)
            self.wrote = self.wrote or not path.startswith(("/dev/", plan.home)) and path != tempfile.tempdir and not path.endswith(".log")
        elif not path.startswith(self.known) and path not in self.made and "site-packages" not in path and not path.endswith(".pyc"):
            journal.once(path, e="read", file=path)


def sets_pytest_up(files: list[str]) -> bool:
    """Whether anything could tell pytest-django the settings. It may be installed for another project."""
    configs = [Path(name) for name in ("pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "tox.ini")]
    return (
        any(name in os.environ for name in ("DJANGO_SETTINGS_MODULE", "PYTEST_ADDOPTS"))
        or any(config.is_file() and re.search(rb"\[(tool[.:])?pytest\b", config.read_bytes()) for config in configs)
        or any((folder / "conftest.py").exists() for file in files for folder in Path(file).parents)
    )


def choose_runner(files: list[str]) -> str:
    """Plain pytest cannot set Django up, unless a conftest.py does."""
    has = importlib.util.find_spec
    is_django = os.path.exists("manage.py") and has("django")
    if has("pytest") and (not is_django or os.path.exists("conftest.py") or (has("pytest_django") and sets_pytest_up(files))):
        return "pytest"
    return "django" if is_django else "unittest"


def collect(order: dict[str, Any], serve: Callable[[Callable[[Job], None]], None]) -> bool:
    runner = choose_runner(order["files"])
    if order["discovery"]:
        discovery.stranded = order["discovery"]["stranded"]
    if not os.path.exists(order["marker"]):
        with open(order["marker"], "w", encoding="utf-8") as marker:
            marker.write(runner)
    if runner == "pytest":
        from . import with_pytest

        return with_pytest.main(order["files"], serve)
    from . import with_unittest

    return with_unittest.main(order["files"], serve, runner == "django")


def main(order: dict[str, Any]) -> None:
    job = Job(order["job"]) if order["job"] else None
    server = None if job else Server()
    importing.redirect()
    if job and job.plain:
        journal.start(job.log, "", "")
        os.environ[JOB_VARIABLE] = "null"
    else:
        importing.install()
        if job:
            journal.start(job.log, job.mutant, job.forgery)
    tempfile.gettempdir()
    auditor = Auditor()
    sys.addaudithook(auditor)
    for folder in site.getsitepackages():
        journal.emit(e="read", file=folder)

    def serve(run: Callable[[Job], None]) -> None:
        if server:
            precompile()
            server.serve(run, auditor.wrote)
        elif job:
            run(job)
            journal.emit(e="done")

    try:
        if not collect(order, serve):
            sys.exit(1)
    except Exception:
        journal.emit(e="error", output=advised(traceback.format_exc()))
        raise


def precompile() -> None:
    """Spares the jobs the instrumenting of files that tests import only when they run."""
    for file in plan.files:
        try:
            importing.code_of(os.path.join(plan.dir, *file.split("/")))
        except SyntaxError:
            continue


with open(sys.argv.pop(), encoding="utf-8") as order_file:
    ORDER = json.load(order_file)
main(ORDER)
