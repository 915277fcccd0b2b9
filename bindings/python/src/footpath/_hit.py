import json
from typing import Any

from . import _native


class Hit(_native.Hit):
    """A recommended `item`, with its `score` and the reason `why`."""

    __slots__ = ()

    @property
    def why(self) -> dict[str, Any]:
        """Has "text", a sentence fit to show, its code "reason", "model", and what counted most."""
        why: dict[str, Any] = json.loads(self._details[0])
        return why

    @property
    def fields(self) -> dict[str, Any]:
        """The attributes that the query's `fields` named."""
        fields: dict[str, Any] = json.loads(self._details[1] or "{}")
        return fields

    def __repr__(self) -> str:
        fields = f", fields={self.fields!r}" if self.fields else ""
        return f"Hit(item={self.item!r}, score={self.score!r}, why={self.why!r}{fields})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hit) and self.__reduce__() == other.__reduce__()

    def __hash__(self) -> int:
        return hash((self.item, self.score))

    def __reduce__(self) -> tuple[type["Hit"], tuple[str, float, str, str | None]]:
        return Hit, (self.item, self.score, *self._details)


class Hits(list[Hit]):
    """A list of hits, best first."""

    request: str | None = None
    """With a placement, the impression's id. Give it to the events that follow from this list."""
    arm: str | None = None
    """The person's arm, if an experiment runs at the placement."""
    _empty_json = "null"

    @property
    def empty(self) -> dict[str, str] | None:
        """If a filter left no item: its key as "filter", any "attribute", and a "text"."""
        empty: dict[str, str] | None = json.loads(self._empty_json)
        return empty
