"""Runs slow requests in other processes, where they hold up nothing and can be stopped at any point."""

import gc
import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar, cast

from ...interpreter import Diagnostic, RetinueError
from ...interpreter.service import Request, error
from .folder import Folder

Result = TypeVar("Result")
# How often to look whether a request is still wanted. Most are answered sooner, and so never cost a worker.
_GLANCE_SECONDS = 0.5
_START_SECONDS = 60


class _Failure:
    """Stands in for an error between processes, as not every error can be pickled."""

    def __init__(self, diagnostics: tuple[Diagnostic, ...] = (), crash: str = "") -> None:
        self.diagnostics, self.crash = diagnostics, crash

    def error(self) -> Exception:
        return RuntimeError(self.crash) if self.crash else RetinueError(*self.diagnostics)


def _work(root: Path, connection: Connection) -> None:
    """A worker's whole life."""
    # Ctrl+C is for the server, which takes its workers with it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_server, daemon=True).start()
    # Most of what a request makes lives until its answer, so looking for garbage meanwhile is a fifth of its time lost.
    gc.set_threshold(200_000)
    service = Folder(root).service
    reply: object = "ready"
    while True:
        try:
            connection.send(reply)
            request: Request[object] = connection.recv()
        except (EOFError, OSError):
            return
        try:
            reply = service.run(request)
        except RetinueError as mistake:
            reply = _Failure(mistake.diagnostics)
        except Exception:
            reply = _Failure(crash=traceback.format_exc())


def _end_with_server() -> None:
    server = multiprocessing.parent_process()
    assert server
    server.join()
    os._exit(0)


class _Worker:
    def __init__(self, root: Path) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(root, theirs), daemon=True)
        self._process.start()
        theirs.close()
        self._is_ready = False

    def is_alive(self) -> bool:
        return self._process.is_alive()

    def ask(self, request: object, seconds: float, has_left: Callable[[], bool]) -> object:
        try:
            # The time that it takes to start is not the request's.
            if not self._is_ready:
                self._receive(_START_SECONDS, has_left)
                self._is_ready = True
            self._connection.send(request)
            return self._receive(seconds, has_left)
        except (EOFError, OSError):
            raise error("That was stopped before it had finished, perhaps for lack of memory.") from None

    def _receive(self, seconds: float, has_left: Callable[[], bool]) -> object:
        deadline = time.monotonic() + seconds
        while not self._connection.poll(_GLANCE_SECONDS):
            _check_wanted(has_left)
            if time.monotonic() > deadline:
                raise error(f"That was given up, as it took more than {seconds:.0f} seconds.")
        return self._connection.recv()

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._connection.close()


def _check_wanted(has_left: Callable[[], bool]) -> None:
    if has_left():
        raise error("That was given up, as nobody is waiting for it.")


class Workers:
    """At most `count` processes, each started when it is first needed."""

    def __init__(self, root: Path, count: int) -> None:
        self._root = root
        self._places = threading.Semaphore(count)
        self._idle: list[_Worker] = []
        self._lock = threading.Lock()

    def start(self) -> None:
        """Have one ready for the first request."""
        self._idle.append(_Worker(self._root))

    def run(self, request: Request[Result], seconds: float, has_left: Callable[[], bool]) -> Result:
        """The work is stopped after so many seconds of it, or once whoever asked for it has left."""
        while not self._places.acquire(timeout=_GLANCE_SECONDS):
            _check_wanted(has_left)
        try:
            reply = self._ask(request, seconds, has_left)
        finally:
            self._places.release()
        if isinstance(reply, _Failure):
            raise reply.error()
        return cast("Result", reply)

    def _ask(self, request: object, seconds: float, has_left: Callable[[], bool]) -> object:
        worker = self._take()
        try:
            reply = worker.ask(request, seconds, has_left)
        except BaseException:
            worker.stop()
            raise
        self._idle.append(worker)
        return reply

    def _take(self) -> _Worker:
        with self._lock:
            while self._idle:
                worker = self._idle.pop()
                if worker.is_alive():
                    return worker
        return _Worker(self._root)
