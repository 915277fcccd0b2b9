"""Runs a class's `fit` so that it can be cancelled, though it may never ask whether it should."""

import ctypes
import operator
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from typing import Any

from .. import _native

_SECONDS_BETWEEN_REPORTS = 0.1


class Fitting:
    """The work gets a thread of its own, while the engine's thread reports its progress.

    Cancelling raises KeyboardInterrupt in it, as Ctrl-C would in a script.
    """

    def __init__(self, fit: _native.Fit, stage: str) -> None:
        self._fit = fit
        self._stage = stage
        self._process = os.getpid()
        self._progress = 0, 0
        self._reading = threading.Lock()
        self._can_read = True
        self._interrupting = threading.Lock()
        self._interruptible: int | None = None  # the thread, while it is at work
        self._is_stopped = False
        self._ended = threading.Event()
        self._model: bytes | None = None
        self._exception: BaseException | None = None

    def hear_progress(self, done: int, total: int) -> None:
        self._progress = max(operator.index(done), 0), max(operator.index(total), 0)

    def read_item(self, number: int) -> list[Any]:
        if os.getpid() == self._process:
            with self._reading:
                if self._can_read:
                    return self._fit.item(number)
        raise RuntimeError("an item can be read only during fit, and in its process")

    def run(self, work: Callable[[], bytes]) -> bytes | None:
        """Gives None if the engine's caller has cancelled."""
        worker = threading.Thread(
            target=copy_context().run, args=(self._work, work), name="footpath-fit", daemon=True
        )
        try:
            while not self._fit.progress(self._stage, *self._progress):
                if self._ended.is_set():
                    if self._exception is not None:
                        raise self._exception
                    return self._model
                if worker.ident is None:
                    worker.start()
                self._ended.wait(_SECONDS_BETWEEN_REPORTS)
            return None
        finally:
            try:
                self._stop()
                if worker.ident is not None:
                    worker.join()  # a second Ctrl-C gives up waiting
            finally:
                self._can_read = False
                with self._reading:  # a read may be under way
                    self._model = self._exception = None

    def _stop(self) -> None:
        with self._interrupting:
            self._is_stopped = True
            if self._interruptible is not None:
                thread = ctypes.c_ulong(self._interruptible)
                interruption = ctypes.py_object(KeyboardInterrupt)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, interruption)

    def _work(self, work: Callable[[], bytes]) -> None:
        # The interruption may land anywhere in here, also after the work.
        with suppress(KeyboardInterrupt):
            try:
                with self._interrupting:
                    if self._is_stopped:
                        return
                    self._interruptible = threading.get_ident()
                self._model = work()
            except BaseException as exception:
                self._exception = exception
            finally:
                with self._interrupting:
                    self._interruptible = None
            self._ended.set()
