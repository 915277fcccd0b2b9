"""Another library's model as a plugin: ALS (Hu, Koren and Volinsky, 2008) from `implicit`."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from footpath.recommender import Data, Query, Setting
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix


@dataclass
class ALS:
    """Matrix factorization by alternating least squares."""

    factors: Annotated[int, Setting("The length of an item's vector", min=1)] = 64
    regularization: Annotated[float, Setting("The ridge penalty", min=0.001)] = 20
    alpha: Annotated[float, Setting("The confidence in a seen item", min=1)] = 10
    iterations: Annotated[int, Setting("Passes over users and items", min=1)] = 10

    def __post_init__(self) -> None:
        # `auto` fits its members side by side, so one thread is enough.
        self.model = AlternatingLeastSquares(
            factors=self.factors,
            regularization=self.regularization,
            alpha=self.alpha,
            iterations=self.iterations,
            num_threads=1,
            random_state=0,
        )

    def fit(self, data: Data) -> None:
        self.model.fit(
            csr_matrix(data.matrix().sign()),
            show_progress=False,
            callback=lambda iteration, *_: data.progress(iteration + 1, self.iterations),
        )

    def save(self) -> np.ndarray:
        return self.model.item_factors

    def load(self, item_factors: np.ndarray) -> None:
        self.model.item_factors = item_factors

    def recommend(self, query: Query) -> np.ndarray | None:
        if len(query.items) == 0:
            return None
        # A query holds a history and no user's number, so the user's vector is solved for.
        user = self.model.recalculate_user(0, csr_matrix(query.matrix().sign()))
        return self.model.item_factors @ user
