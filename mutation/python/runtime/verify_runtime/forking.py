"""Serves jobs from a process that has collected its tests: each job is a fork of it."""

from __future__ import annotations

import contextlib
import gc
import importlib
import inspect
import json
import os
import select
import signal
import stat
import sys
import threading
import traceback
from typing import Any, Callable

from . import pages
from .events import journal
from .suite import Job

# pytest loads anyio as a plug-in wherever it is installed, so that is no sign of its use.
ANYIO = ["anyio._backends._asyncio", "anyio.to_thread", "anyio.from_thread"]
# Modules that libraries load at their first use, which would be once in every job.
LAZY = {
    "httpx": ANYIO,
    "starlette": ANYIO,
    "flask": ["flask.testing"],
    "werkzeug": ["encodings.idna"],
}


def open_sockets() -> int:
    count = 0
    for descriptor in range(3, 256):
        with contextlib.suppress(OSError):
            count += stat.S_ISSOCK(os.fstat(descriptor).st_mode)
    return count


class Server:
    """Reads requests from standard input and answers on standard output, a JSON object a line."""

    def __init__(self) -> None:
        self.requests, self.answers = os.dup(0), os.dup(1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.sockets = open_sockets()
        self.children: dict[int, int] = {}
        # A fork that waits for the next job, and the pipe on which it will get it.
        self.spare: tuple[int, int] | None = None

    def answer(self, **message: Any) -> None:
        os.write(self.answers, (json.dumps(message) + "\n").encode())

    def serve(self, run: Callable[[Job], None], shares_state: bool) -> None:
        """Forks are unsafe if importing the tests left anything outside memory that they would share."""
        safe = hasattr(os, "fork") and not shares_state and threading.active_count() == 1 and open_sockets() == self.sockets
        early = [name for event in journal.early for name in [event.get("site"), *event.get("sabotages", ())] if name]
        self.answer(safe=safe, early=early)
        if not safe:
            os._exit(0)
        for name in [name for library, names in LAZY.items() if library in sys.modules for name in names]:
            with contextlib.suppress(ImportError):
                importlib.import_module(name)
        # The first traceback would make inspect index every module, which costs more than most tests.
        inspect.getmodule(sys._getframe().f_code)
        self.copy_pages = pages.copier()
        gc.freeze()
        try:
            self.loop(run)
        finally:
            for pid in self.children:
                self.kill(pid)
            os._exit(0)

    def loop(self, run: Callable[[Job], None]) -> None:
        woken, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        pending = b""
        while True:
            ready = select.select([self.requests, woken], [], [])[0]
            if woken in ready:
                os.read(woken, 4096)
                self.reap()
            if self.requests in ready:
                data = os.read(self.requests, 1 << 16)
                if not data:
                    return
                *lines, pending = (pending + data).split(b"\n")
                for line in lines:
                    self.obey(json.loads(line), run)

    def obey(self, request: dict[str, Any], run: Callable[[Job], None]) -> None:
        if request["cancel"]:
            for pid in [pid for pid, job in self.children.items() if job == request["id"]]:
                self.kill(pid)
            return
        pid, pipe = self.spare or self.fork(run)
        self.children[pid] = request["id"]
        with contextlib.suppress(OSError), open(pipe, "w", encoding="utf-8") as orders:
            json.dump(request, orders)
        # A spare that has died has sent its signal already.
        self.reap()
        self.spare = self.fork(run) if len(self.children) < (os.cpu_count() or 1) else None

    def fork(self, run: Callable[[Job], None]) -> tuple[int, int]:
        """Starts a process that does the one job written to its pipe, or ends with the host."""
        orders, pipe = os.pipe()
        pid = os.fork()
        if pid:
            os.close(orders)
            return pid, pipe
        try:
            os.close(pipe)
            job = self.await_job(orders)
            journal.start(job.log, job.mutant, job.forgery)
            run(job)
            journal.emit(e="done")
        except BaseException:
            traceback.print_exc(file=sys.__stderr__)
        finally:
            os._exit(0)

    def await_job(self, orders: int) -> Job:
        os.setsid()
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.close(self.requests)
        os.close(self.answers)
        self.copy_pages(lambda: not select.select([orders], [], [], 0)[0])
        with open(orders, "rb") as order:
            text = order.read()
        if not text:
            os._exit(0)
        job = Job(json.loads(text))
        output = os.open(os.path.join(job.folder, "output"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        os.dup2(output, 1)
        os.dup2(output, 2)
        return job

    def reap(self) -> None:
        for pid in list(self.children):
            if os.waitpid(pid, os.WNOHANG)[0]:
                with contextlib.suppress(OSError):
                    os.killpg(pid, signal.SIGKILL)
                self.answer(id=self.children.pop(pid))

    @staticmethod
    def kill(pid: int) -> None:
        for kill in (os.killpg, os.kill):
            with contextlib.suppress(OSError):
                kill(pid, signal.SIGKILL)
