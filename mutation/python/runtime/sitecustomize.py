"""Instruments a Python program that a test starts, then runs the sitecustomize that this one hides."""

import importlib.machinery
import importlib.util
import os
import sys


def _start() -> None:
    if "VERIFY_PYTHON_JOB" in os.environ:
        from verify_runtime import importing

        importing.join_job()
    others = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


_start()
