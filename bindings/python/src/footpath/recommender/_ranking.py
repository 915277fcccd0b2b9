"""Turns what `recommend` returned into hits that keep the rules of plugin.h."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Scored = tuple[NDArray[np.int64], NDArray[np.float32]]


def _vector(values: Any, kinds: str, wanted: str) -> NDArray[Any]:
    """A matrix of one row counts, as a query's matrix leads to one."""
    try:
        array = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
    except ValueError:  # its rows differ in length
        array = np.empty((), object)
    if array.ndim == 0 or (array.size > 0 and array.dtype.kind not in kinds):
        raise TypeError(f"must return {wanted}, not {values!r:.80}")
    if array.ndim == 2 and len(array) == 1:
        return array.reshape(-1)
    if array.ndim != 1:
        raise ValueError(f"must return {wanted}, not an array of shape {array.shape}")
    return array


def _scores(values: Any, wanted: str) -> NDArray[np.float32]:
    given = _vector(values, "biuf", wanted)
    with np.errstate(over="ignore"):
        scores = given.astype(np.float32, copy=False)
    # Any NaN is the maximum.
    if len(scores) > 0 and not scores.max() < np.inf:
        wrong = given[~(scores < np.inf)][0]
        raise ValueError(f"returned the score {wrong}; each must be a finite float32, or -inf")
    return scores


def _listed(answer: tuple[Any, ...], allowed: NDArray[np.bool_]) -> tuple[Scored, int]:
    if len(answer) != 2:
        raise TypeError(f"returned a tuple of {len(answer)}, and not (items, scores)")
    items = _vector(answer[0], "iu", "the items of (items, scores) as integers").astype(np.int64)
    scores = _scores(answer[1], "the scores of (items, scores) as numbers")
    if len(items) != len(scores):
        raise ValueError(f"returned {len(items)} items with {len(scores)} scores")
    if len(unknown := items[(items < 0) | (items >= len(allowed))]):
        raise ValueError(f"returned the item {unknown[0]}, but there are {len(allowed)}, from 0")
    ordered = np.sort(items)
    if len(repeated := ordered[1:][ordered[1:] == ordered[:-1]]):
        raise ValueError(f"returned the item {repeated[0]} twice")
    kept = allowed[items] & (scores > -np.inf)
    return (items[kept], scores[kept]), len(items)


def _dense(answer: Any, allowed: NDArray[np.bool_]) -> tuple[Scored, int]:
    scores = _scores(answer, "a score for each item, a tuple (items, scores) or None")
    if len(scores) != len(allowed):
        raise ValueError(
            f"returned {len(scores)} scores for {len(allowed)} items; "
            "to score only some, return a tuple (items, scores)"
        )
    kept = allowed & (scores > -np.inf)
    # 0 is no opinion, but among log-probabilities or negated distances it is the best score.
    if scores.max(initial=0) > 0 or not scores.any():
        kept &= scores != 0
    items = kept.nonzero()[0]
    return (items, scores[items]), len(scores)


def best_hits(answer: Any, allowed: NDArray[np.bool_], k: int) -> tuple[bytes, bytes, int]:
    """The items and scores of the best, and how many were scored.

    An error's message is the rest of a sentence about `recommend`.
    """
    if answer is None:
        return b"", b"", 0
    (items, scores), work = (_listed if isinstance(answer, tuple) else _dense)(answer, allowed)
    if len(items) > k:
        contenders = (scores >= np.partition(scores, -k)[-k]).nonzero()[0]
        items, scores = items[contenders], scores[contenders]
    best = np.lexsort((items, -scores))[:k]
    return items[best].astype(np.uint32).tobytes(), scores[best].tobytes(), work
