"""Makes imports load the scratch copy's code, with probes. The files on disk stay as they are."""

from __future__ import annotations

import functools
import importlib.machinery
import importlib.util
import json
import os
import subprocess
import sys
from types import CodeType
from typing import Any

from . import instrument, seams
from .events import JOB_VARIABLE, journal
from .plan import below, plan

_open = open


def in_copy(path: str) -> str:
    """Gives the scratch copy's path for one in the user's checkout, and any other path as it is."""
    real = os.path.realpath(path)
    if plan.origin == plan.dir or real == plan.dir or real.startswith(plan.dir + os.sep) or real.startswith(plan.home):
        return path
    if real == plan.origin:
        return plan.dir
    rest = below(plan.origin, real)
    interpreter = any(real.startswith(os.path.realpath(prefix) + os.sep) for prefix in (sys.prefix, sys.base_prefix))
    return os.path.join(plan.dir, rest) if rest and not interpreter else path


class Redirect:
    """Stands before the finders of editable installs, which point at the user's checkout."""

    def __init__(self, finder: Any) -> None:
        self.finder = finder

    def __getattr__(self, name: str) -> Any:
        return getattr(self.finder, name)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        spec = self.finder.find_spec(name, path, target)
        if spec is None or not spec.origin or not spec.origin.endswith(".py") or in_copy(spec.origin) == spec.origin:
            return spec
        moved = in_copy(spec.origin)
        return importlib.util.spec_from_file_location(name, moved) if os.path.exists(moved) else None


def redirect() -> None:
    sys.path[:] = [in_copy(entry) if entry else entry for entry in sys.path]
    sys.meta_path[:] = [
        Redirect(finder) if "editable" in repr(finder).lower() or "redirect" in repr(finder).lower() else finder for finder in sys.meta_path
    ]


@functools.lru_cache(maxsize=None)
def code_of(path: str) -> CodeType:
    with _open(path, "rb") as file:
        return instrument.compile_file(plan.relative(path), path, file.read())


def install() -> None:
    """Instruments the plan's files from now on, here and in the Python programs that this one starts."""
    loader: Any = importlib.machinery.SourceFileLoader
    get_code = loader.get_code

    def get_instrumented(self: Any, name: str) -> Any:
        return code_of(self.path) if plan.relative(self.path) in plan.files else get_code(self, name)

    loader.get_code = get_instrumented
    seams.follow_threads()
    _follow_processes()


def _follow_processes() -> None:
    popen: Any = subprocess.Popen
    start, search_path = popen.__init__, os.environ.get("PYTHONPATH", plan.home)

    @functools.wraps(start)
    def start_instrumented(self: Any, args: Any, *more: Any, **options: Any) -> None:
        env = options.get("env")
        if env is not None and JOB_VARIABLE in os.environ and plan.home not in env.get("PYTHONPATH", ""):
            paths = os.pathsep.join(filter(None, [search_path, env.get("PYTHONPATH")]))
            options["env"] = {**env, JOB_VARIABLE: os.environ[JOB_VARIABLE], "PYTHONPATH": paths, "PYTHONDONTWRITEBYTECODE": "1"}
        if isinstance(args, (list, tuple)) and len(args) > 1 and "python" in os.path.basename(str(args[0])):
            script = os.path.join(options.get("cwd") or "", str(args[1]))
            if plan.relative(os.path.abspath(script)) in plan.files:
                # The interpreter reads a script by itself, not through a loader.
                args = [args[0], "-c", "from verify_runtime.importing import run_script; run_script()", *args[1:]]
        start(self, args, *more, **options)

    popen.__init__ = start_instrumented


def run_script() -> None:
    del sys.argv[0]
    path = os.path.abspath(sys.argv[0])
    sys.path[0] = os.path.dirname(path)
    main = vars(sys.modules["__main__"])
    main["__file__"] = path
    exec(code_of(path), main)


def join_job() -> None:
    """Makes a program that a test has started part of that test's job."""
    job = json.loads(os.environ[JOB_VARIABLE])
    redirect()
    if job:
        journal.start(job["log"], job["mutant"], job["forgery"])
        install()


def stray_module() -> str:
    """Says which of the project's modules was loaded from elsewhere than the scratch copy, if any."""
    for name, file in plan.modules.items():
        loaded = getattr(sys.modules.get(name), "__file__", None)
        if loaded and not plan.relative(loaded):
            return f"the tests loaded {name} from {loaded}, not from {file}; install the project with: pip install -e ."
    return ""
