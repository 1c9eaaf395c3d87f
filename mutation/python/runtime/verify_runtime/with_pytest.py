"""Collects tests with pytest, then hands over to whoever runs them."""

from __future__ import annotations

import contextlib
import importlib.util
import linecache
import os
import traceback
from pathlib import Path
from typing import Any, Callable, Generator

import pytest

from .discovery import discovery
from .events import journal
from .plan import plan
from .suite import Job, Outcome, advised


class Runner:
    """A pytest plug-in."""

    def __init__(self, serve: Callable[[Callable[[Job], None]], None]) -> None:
        self.serve = serve
        self.served = False
        self.errors: dict[str, str] = {}
        self.outcome: Outcome | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: Any) -> None:
        config.option.numprocesses, config.option.dist, config.option.maxfail = 0, "no", 0
        config.option.usepdb = config.option.trace = False
        self.root = str(config.rootdir)

    def pytest_collectreport(self, report: Any) -> None:
        unit = plan.relative(os.path.join(self.root, report.nodeid.partition("::")[0]))
        if not report.passed:
            self.errors[unit] = advised(str(report.longrepr))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> bool:
        self.items = [(plan.relative(str(item.fspath)) + "::" + item.nodeid.partition("::")[2], item) for item in session.items]
        ignored = {path for path in {str(item.fspath) for item in session.items} if is_ignored(session, path)}
        for test, item in self.items:
            if getattr(item, "cls", None):
                discovery.judge(test, item.module, item.cls, item.name)
            if str(item.fspath) in ignored:
                item.add_marker(pytest.mark.skip(reason="the project's pytest settings leave this file out"))
        self.served = True
        self.serve(self.run)
        return True

    def run(self, job: Job) -> None:
        os.environ["PYTEST_DEBUG_TEMPROOT"] = job.folder
        for unit, error in self.errors.items():
            if job.unit == unit or job.unit.startswith(unit + "/") or not unit:
                journal.emit(e="error", output=error)
        chosen = [(test, item) for test, item in self.items if job.wants(test)]
        for i, (test, item) in enumerate(chosen):
            self.outcome = Outcome(test)
            if self.outcome.status == "skipped":
                item.add_marker(pytest.mark.skip(reason=self.outcome.output))
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=chosen[i + 1][1] if i + 1 < len(chosen) else None)
            self.outcome.end()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, None]:
        # For each frame that it shows, pytest parses the whole file. Most mutants end in a failed assertion.
        brief = call.excinfo is not None and call.excinfo.type is AssertionError
        item.config.option.tbstyle = "line" if brief else "short"
        report = (yield).get_result()
        if self.outcome is None or report.passed and not hasattr(report, "wasxfail"):
            return
        if not report.failed or call.excinfo is None:
            reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "the test is expected to fail"
            self.outcome.note("skipped", reason)
            return
        error, output = call.excinfo.value, report.longreprtext
        if brief:
            output = own_frames(error) + output
        if "async def functions are not natively supported" in output:
            self.outcome.note("not-run", "pytest cannot run async tests here; run: pip install pytest-asyncio, and mark the test")
        else:
            asserted = isinstance(error, (AssertionError, pytest.fail.Exception)) and "Timeout" not in str(error)[:10]
            self.outcome.note_error(error, output, asserted, in_set_up=call.when == "setup")


def is_ignored(session: Any, file: str) -> bool:
    """Tells whether a plain run passes over a file. One that is named, as here, is collected regardless."""
    path = Path(file)
    for part in [path, *path.parents]:
        if Path(session.config.rootdir) not in part.parents:
            break
        # Before version 7, pytest calls this argument something else.
        with contextlib.suppress(Exception):
            if session.gethookproxy(part.parent).pytest_ignore_collect(collection_path=part, config=session.config):
                return True
    return False


def own_frames(error: BaseException) -> str:
    """Spells the frames in the project's files as pytest's short style does."""
    return "".join(
        f"{plan.relative(code.co_filename)}:{line}: in {code.co_name}\n    {linecache.getline(code.co_filename, line).strip()}\n"
        for code, line in ((frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__))
        if plan.relative(code.co_filename)
    )


def main(files: list[str], serve: Callable[[Callable[[Job], None]], None]) -> bool:
    """Tells whether pytest got as far as running tests."""
    options = [
        "-q",
        "--tb=short",
        "--capture=sys",
        "--color=no",
        "-p",
        "no:randomly",
        "-o",
        "cache_dir=" + os.path.join(plan.home, "cache"),
    ]
    if importlib.util.find_spec("pytest_cov") is not None and "PYTEST_DISABLE_PLUGIN_AUTOLOAD" not in os.environ:
        options.append("--no-cov")
    runner = Runner(serve)
    pytest.main([*options, *files], plugins=[runner])
    return runner.served
