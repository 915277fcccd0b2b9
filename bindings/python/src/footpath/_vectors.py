"""Vectors, from lists, arrays and tensors."""

import math
from array import array
from collections.abc import Iterable, Mapping, Set
from typing import Any

from ._errors import invalid
from ._library import Id, id_text, to_json

Vector = Iterable[float]


def floats(vector: Any, item: Id | None) -> "array[float]":
    try:
        if getattr(vector, "ndim", 0) == 2 and len(vector) == 1:  # as an encoder gives one text's
            vector = vector[0]
        if isinstance(vector, str):  # as a data frame reads it from a CSV file
            vector = map(float, vector.strip("[]{} ").replace(",", " ").split())
        elif getattr(vector, "ndim", 0) == 1 and getattr(vector.dtype, "kind", "") == "f":
            vector = vector.astype("float32").tobytes()
        elif isinstance(vector, bytes | bytearray | Mapping | Set):
            raise TypeError(type(vector).__name__)
        return array("f", vector)
    except (TypeError, ValueError) as error:
        message = f'the vector of the item "{item}" is not a list of numbers ({error})'
        raise invalid(message) from error


def embeddings_json(model: str, items: Iterable[Mapping[str, Any]]) -> bytes:
    def entry(given: Mapping[str, Any]) -> dict[str, Any]:
        # JSON has no NaN. The library refuses null as one, and names the item.
        numbers = [x if math.isfinite(x) else None for x in floats(given["vector"], given["item"])]
        return {"item": id_text(given["item"]), "revision": given["revision"], "vector": numbers}

    return to_json({"model": model, "items": list(map(entry, items))})
