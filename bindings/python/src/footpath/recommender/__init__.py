"""Recommenders that are written in Python. It needs NumPy.

>>> class Counts:
...     def fit(self, data: Data) -> None:
...         self.views = numpy.bincount(data.items, minlength=data.item_count)
...     def recommend(self, query: Query) -> numpy.ndarray:
...         return self.views
>>> engine.register(Counts)
>>> engine.train("counts")

The arguments of `__init__` are the settings, and need defaults. `recommend` returns a score for
each item, a tuple of items and their scores, or None. It may run on several threads at once.

What `fit` leaves in the instance is stored, and never pickled. It may be arrays, SciPy's sparse
matrices, numbers, text, bytes, None, and lists, tuples and dicts of those. A class that holds
anything else defines `save()`, which returns such values, and `load(state)`, which gets them back.
"""

try:
    import numpy  # noqa: F401
except ImportError as error:
    raise ImportError("a recommender in Python needs NumPy: pip install numpy") from error

from ._data import Data, Item, Query, type_code
from ._settings import Setting

__all__ = ["Data", "Item", "Query", "Setting", "type_code"]
