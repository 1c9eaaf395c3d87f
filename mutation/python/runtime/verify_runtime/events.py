"""The job that this process works on, and the log that it writes; see script.event for the format."""

from __future__ import annotations

import json
import os
from typing import Any

JOB_VARIABLE = "VERIFY_PYTHON_JOB"
LONGEST_OUTPUT = 8000

# Tests may replace these.
_write, _dumps = os.write, json.dumps


class Journal:
    """Until a job is known, it keeps the events in memory for every job to come."""

    def __init__(self) -> None:
        self.mutant = ""
        self.forgery = ""
        self.early: list[dict[str, Any]] = []
        # Set once a mutant has made up a value, or let code go on without one.
        self.tainted = False
        self._log: int | None = None
        self._said: set[object] = set()

    def start(self, log: str, mutant: str, forgery: str) -> None:
        self.mutant, self.forgery = mutant, forgery
        self._log = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        os.environ[JOB_VARIABLE] = _dumps({"log": log, "mutant": mutant, "forgery": forgery})
        for event in self.early:
            self.emit(**event)

    def emit(self, **event: Any) -> None:
        if "output" in event:
            event["output"] = event["output"][-LONGEST_OUTPUT:]
        if self._log is None:
            self.early.append(event)
        else:
            _write(self._log, (_dumps(event) + "\n").encode())

    def once(self, key: object, **event: Any) -> None:
        """Emits an event that needs saying only once in a test."""
        if key not in self._said:
            self._said.add(key)
            self.emit(**event)

    def begin(self, test: str) -> None:
        self._said.clear()
        self.tainted = False
        self.emit(e="begin", test=test)

    def note_error(self, error: BaseException | None) -> None:
        """Reports an error that a made-up value has caused, even if the code recovers from it."""
        if self.tainted and isinstance(error, (AttributeError, TypeError, NameError, LookupError)):
            self.emit(e="crash", output=f"with the mutant's stand-in for the guard's data: {error!r}")


journal = Journal()
