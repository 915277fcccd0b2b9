"""EASE (Steck, 2019, arXiv 1905.03375): each item as a linear function of the others."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from footpath.recommender import Data, Query, Setting


@dataclass
class EASE:
    """A linear autoencoder in closed form. Its memory grows with the square of the items."""

    l2: Annotated[float, Setting("The ridge penalty", min=0.001, tune=[20, 500])] = 100

    def fit(self, data: Data) -> None:
        seen = (data.matrix() > 0).astype(np.float32)
        gram = (seen.T @ seen).toarray()
        gram[np.diag_indices_from(gram)] += self.l2
        precision = np.linalg.inv(gram)
        self.weights = precision / -precision.diagonal()
        np.fill_diagonal(self.weights, 0)

    def recommend(self, query: Query) -> np.ndarray:
        return self.weights[np.unique(query.items)].sum(axis=0)
