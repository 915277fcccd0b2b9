"""Ties what an engine's Python plugins do, on any thread, to the call that led to it."""

import itertools
import os
import threading
import traceback
from collections.abc import Callable
from contextvars import ContextVar, copy_context
from typing import Any, NamedTuple, TypeVar

from . import _native
from ._errors import Error, invalid

_Result = TypeVar("_Result")
_List = TypeVar("_List", bound=list[Any])

_MOST_FAILURES = 64
# A blend puts its own words before a member's, and all must fit in an fp_error.
_MESSAGE_BYTES = 400

# The engines whose plugins this code was called by.
_callers: ContextVar[tuple["Watch", ...]] = ContextVar("footpath_callers", default=())


class _Failure(NamedTuple):
    exception: BaseException
    message: str
    thread: int


def _summary(exception: BaseException) -> str:
    """One line on the exception, and on where the plugin's own file met it."""
    try:
        said = " ".join(str(exception).replace("\0", " ").split())
    except Exception:
        said = ""
    words = f"{type(exception).__name__}: {said}".removesuffix(": ")
    frames = traceback.walk_tb(exception.__traceback__)
    outside = [
        (frame.f_code, line)
        for frame, line in frames
        if frame.f_globals.get("__name__", "").partition(".")[0] != __package__
    ]
    place = ""
    for code, line in outside:
        if code.co_filename == outside[0][0].co_filename:
            place = f" ({os.path.basename(code.co_filename)}, line {line}, in {code.co_name})"
    return _cut(words, _MESSAGE_BYTES - 100) + _cut(place, 100)


def _cut(text: str, size: int) -> str:
    return text.encode(errors="replace")[:size].decode(errors="ignore")


class Watch:
    """Holds the exceptions of one engine's plugins, of which C carries only a message."""

    def __init__(self) -> None:
        self.failures: dict[int, _Failure] = {}
        self._numbers = itertools.count()

    def run(self, function: Callable[..., _Result], *arguments: Any) -> _Result:
        """Runs a plugin's code."""
        context = copy_context()
        context.run(_callers.set, (*_callers.get(), self))
        return context.run(function, *arguments)

    def note(self, exception: BaseException) -> str:
        """Gives the message by which the exception will be recognized."""
        failure = _Failure(exception, _summary(exception), threading.get_ident())
        self.failures[next(self._numbers)] = failure
        for number in list(self.failures)[:-_MOST_FAILURES]:
            self.failures.pop(number, None)
        return failure.message

    def take(self, error: BaseException | None) -> BaseException | None:
        """The exception behind a call's error, or a Ctrl-C that the engine went on after."""
        said = str(error) if isinstance(error, Error) else ""
        here = threading.get_ident()
        # Calls that overlap may fail with the same words, so this thread's own come first.
        held = sorted(self.failures.copy().items(), key=lambda pair: pair[1].thread != here)
        for number, (exception, message, thread) in held:
            interrupts = not isinstance(exception, Exception) and thread == here
            if (interrupts or message in said) and self.failures.pop(number, None) is not None:
                if said and hasattr(exception, "add_note"):
                    exception.add_note(f"Footpath: {said.replace(message, 'see above')}")
                return exception
        return None


class WatchedHandle:
    """Stands in for the handle of an engine that has Python plugins."""

    def __init__(self, plain: _native.Handle) -> None:
        self.plain = plain
        self.watch = Watch()
        self._threads: set[int] = set()  # those that are in a call

    def __enter__(self) -> _native.Handle:
        # The engine holds locks while it calls a plugin, so this could wait for ever.
        if self.watch in _callers.get():
            raise invalid("a recommender must not call the engine that called it")
        self._threads.add(threading.get_ident())
        return self.plain

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        exception = self.watch.take(error) if self.watch.failures else None
        unclaimed = list(self.watch.failures)
        self._threads.discard(threading.get_ident())
        # A blend has gone on without these, and their frames may hold large arrays.
        if not self._threads:
            for number in unclaimed:
                self.watch.failures.pop(number, None)
        if exception is not None:
            context = exception.__context__
            try:
                raise exception
            finally:
                exception.__context__ = context  # raising made it `error`

    def close(self) -> None:
        self.plain.close()

    def observe(self, *columns: tuple[Any, ...] | None) -> None:
        with self:
            self.plain.observe(*columns)

    def recommend(
        self, list_type: type[_List], hit_type: type[_native.Hit], /, *query: object
    ) -> _List:
        with self:
            return self.plain.recommend(list_type, hit_type, *query)
