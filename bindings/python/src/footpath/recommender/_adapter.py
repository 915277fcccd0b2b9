"""Makes a plugin of a class. native/plugin.c calls the adapter, from any thread."""

import inspect
import itertools
import re
from typing import Any

from .. import _native
from .._errors import error_for, invalid
from .._library import to_json
from .._watch import Watch
from . import _state
from ._data import Columns, Data, Query
from ._fitting import Fitting
from ._ranking import best_hits
from ._settings import declarations_of, value_of

Settings = list[tuple[float, str]]

_DAMAGED = 6


class Adapter:
    def __init__(self, recommender: type, name: str, watch: Watch) -> None:
        self.declarations = declarations_of(recommender)
        self._class = recommender
        self._name = name
        self._watch = watch
        self._saves_itself = hasattr(recommender, "save")
        # C holds only their keys, as the garbage collector could not see its references.
        self._loaded: dict[int, Any] = {}
        self._keys = itertools.count()

    def run(self, step: str, *arguments: Any) -> Any:
        return self._watch.run(getattr(self, f"_{step}"), *arguments)

    def failed(self, exception: BaseException) -> tuple[bool, bytes]:
        """Whether a blend must stop too, as for Ctrl-C, and the message."""
        return not isinstance(exception, Exception), self._watch.note(exception).encode()

    def _new(self, settings: Settings) -> Any:
        pairs = zip(self.declarations, settings, strict=True)
        return self._class(**{one["name"]: value_of(one, *given) for one, given in pairs})

    def _fit(
        self, settings: Settings, fit: _native.Fit, columns: Columns, *counts: int
    ) -> bytes | None:
        item_count, user_count, threads = counts
        fitting = Fitting(fit, f"fitting {self._name}")

        def work() -> bytes:
            instance = self._new(settings)
            services = fitting.read_item, fitting.hear_progress
            instance.fit(Data(columns, item_count, user_count, threads, *services))
            return self._stored(instance)

        return fitting.run(work)

    def _stored(self, instance: Any) -> bytes:
        state = instance.save() if self._saves_itself else vars(instance)
        try:
            return _state.to_bytes(state, "save()" if self._saves_itself else "vars(self)")
        except TypeError as error:
            raise TypeError(
                f"{self._class.__name__} cannot be stored: {error}. Keep arrays, sparse matrices "
                "and plain values, or convert to them in save() and back in load(state)"
            ) from None

    def _load(self, settings: Settings, data: bytearray) -> int:
        try:
            state = _state.from_bytes(data)
            if not (self._saves_itself or isinstance(state, dict)):
                raise ValueError("it came from a save(), and the class has no load(state)")
        except ValueError as error:
            raise error_for(_DAMAGED, "damaged", f"the state cannot be read: {error}") from None
        instance = self._new(settings)
        if not self._saves_itself:
            vars(instance).update(state)
        elif isinstance(made := instance.load(state), self._class):  # as from a class method
            instance = made
        key = next(self._keys)
        self._loaded[key] = instance
        return key

    def _unload(self, key: int) -> None:
        del self._loaded[key]

    def _recommend(self, key: int, *question: Any) -> tuple[bytes, bytes, int]:
        query = Query(*question)
        allowed, k = query.allowed.copy(), query.k
        answer = self._loaded[key].recommend(query)
        try:
            return best_hits(answer, allowed, k)
        except (TypeError, ValueError) as error:
            error.args = (f"{self._class.__name__}.recommend {error}",)
            raise


def _require_methods(recommender: type) -> None:
    if not isinstance(recommender, type):
        raise TypeError(f"a recommender must be a class, not {recommender!r:.80}")
    name = recommender.__name__
    for method in ("fit", "recommend"):
        if not callable(getattr(recommender, method, None)):
            raise TypeError(f"{name} has no method {method}")
    if hasattr(recommender, "save") != hasattr(recommender, "load"):
        raise TypeError(f"{name} must have both save() and load(state), or neither")
    if not hasattr(recommender, "save") and any(
        vars(base).get("__slots__") for base in recommender.__mro__
    ):
        raise TypeError(f"{name} has __slots__, so it needs save() and load(state)")


def plugin_for(recommender: type, name: str | None, watch: Watch) -> _native.Plugin:
    _require_methods(recommender)
    name = recommender.__name__.lower() if name is None else name
    if not re.fullmatch("[a-z0-9_-]+", name):
        raise invalid(f'the name {name!r:.80} must be lower-case letters, digits, "_" and "-"')
    adapter = Adapter(recommender, name, watch)
    description = (inspect.getdoc(recommender) or recommender.__name__).partition("\n")[0]
    declarations = to_json(adapter.declarations).decode()
    names = tuple(declaration["name"] for declaration in adapter.declarations)
    return _native.Plugin(name, description, declarations, names, adapter)
