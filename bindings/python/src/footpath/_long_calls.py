"""Calls that report progress, or send output, and can be stopped."""

import ctypes
import io
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from typing import IO, Any, TypeVar

from . import _native
from ._errors import CancelledError

Progress = Callable[[str, int, int], object]
"""Hears the stage, the work done and the total (0 if unknown), on another thread than the caller's.
An exception from it cancels the call, and is raised to the caller."""

Output = Callable[[bytes], object]

_Result = TypeVar("_Result")

# A callback made by ctypes would abort the process if it ran while Python exits.
ON_PROGRESS = ctypes.c_void_p(_native.ON_PROGRESS)
ON_OUTPUT = ctypes.c_void_p(_native.ON_OUTPUT)


class LongCall:
    """Takes the callbacks of one call, and runs it.

    Python handles signals only while its main thread runs Python code. So the call gets a thread of
    its own, and the caller waits where Ctrl-C can reach it.
    """

    def __init__(self, listener: Progress | None = None, output: Output | None = None) -> None:
        self._listener = listener
        self._output = output
        self._stopped_by: BaseException | None = None

    @property
    def context(self) -> Any:
        """What the library must be given after ON_OUTPUT and ON_PROGRESS."""
        return ctypes.py_object(self)

    def on_progress(self, stage: bytes, done: int, total: int) -> bool:
        return self._should_cancel(self._listener, stage.decode(errors="replace"), done, total)

    def on_output(self, data: bytes) -> bool:
        return self._should_cancel(self._output, data)

    def run(self, call: Callable[..., _Result], *arguments: Any) -> _Result:
        outcome: Future[_Result] = Future()

        def work() -> None:
            try:
                outcome.set_result(call(*arguments))
            except BaseException as error:
                outcome.set_exception(error)

        worker = threading.Thread(
            target=copy_context().run, args=(work,), name="footpath", daemon=True
        )
        try:
            worker.start()
            failure = outcome.exception()
        except BaseException as interruption:
            self._stopped_by = interruption
            if worker.ident is not None:
                outcome.exception()  # a second Ctrl-C gives up waiting
            raise
        # A callback's exception counts even if it came too late to stop the call, unless stopping
        # the call was all that it meant.
        too_late = failure is None and isinstance(self._stopped_by, CancelledError)
        if self._stopped_by is not None and not too_late:
            raise self._stopped_by
        return outcome.result()

    def _should_cancel(self, callback: Callable[..., object] | None, *arguments: Any) -> bool:
        if self._stopped_by is None and callback is not None:
            try:
                callback(*arguments)
            except BaseException as error:
                self._stopped_by = error
        return self._stopped_by is not None


def writer_to(file: IO[bytes] | IO[str]) -> Output:
    if not hasattr(file, "write"):
        raise TypeError(f"file must be an open file, as from open(path, 'wb'), not {file!r:.80}")
    is_text = isinstance(file, io.TextIOBase) or hasattr(file, "encoding")
    return lambda lines: file.write(lines.decode() if is_text else lines)  # type: ignore[arg-type]


def with_progress(
    listener: Progress | None, call: Callable[..., _Result], *arguments: Any
) -> _Result:
    """For a function whose `arguments` are followed by a progress callback and its context."""
    long_call = LongCall(listener)
    return long_call.run(call, *arguments, ON_PROGRESS, long_call.context)


def with_output(
    output: Output, listener: Progress | None, call: Callable[..., _Result], *arguments: Any
) -> _Result:
    """The same, with a sink before the progress callback."""
    long_call = LongCall(listener, output)
    return long_call.run(call, *arguments, ON_OUTPUT, ON_PROGRESS, long_call.context)


def with_parcels(
    listener: Progress | None, call: Callable[..., _Result], *arguments: Any
) -> tuple[list[bytes], _Result]:
    """The same, for a sink of parcels."""
    parcels: list[bytes] = []
    return parcels, with_output(parcels.append, listener, call, *arguments)
