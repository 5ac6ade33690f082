"""Saltelli's design for Sobol' indices, streamed in blocks so that memory does not grow with N."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.stats import qmc

from deada.sensitivity.noise import Noise
from deada.sensitivity.response import Response


@dataclass(frozen=True)
class Design:
    """Turns two independent draws of α into the tables A, AB_1, ..., AB_k, B.

    AB_i is A with the values of factor i taken from B. This is the order that SALib analyses.
    Factors without noise are left out.
    """

    nominal: np.ndarray
    spread: np.ndarray  # flat, like the next two
    source: np.ndarray  # which α each value takes
    factor_of: np.ndarray
    noisy: np.ndarray  # positions among the response's factors

    @property
    def width(self) -> int:
        """Tables for each of the N samples."""
        return len(self.noisy) + 2

    @property
    def dimension(self) -> int:
        return int(self.source.max()) + 1

    def tables(self, alpha: np.ndarray) -> np.ndarray:
        """`alpha` has shape (samples, 2, dimension)."""
        both = self.nominal.ravel() + self.spread * alpha.take(self.source, axis=2)
        from_b = np.ones((self.width, len(self.source)), bool)
        from_b[0], from_b[1:-1] = False, self.factor_of == self.noisy[:, None]
        return np.where(from_b, both[:, 1:], both[:, :1]).reshape(-1, *self.nominal.shape)


def design_for(response: Response, noise: Noise) -> Design:
    spread, factor_of = noise.spread(response).ravel(), response.factor_of.ravel()
    moves = spread != 0
    owner = factor_of if noise.draws == "shared" else np.arange(len(spread))
    source = np.zeros(len(spread), int)
    source[moves] = np.unique(owner[moves], return_inverse=True)[1]
    return Design(response.nominal, spread, source, factor_of, np.unique(factor_of[moves]))


def stream(dimension: int, noise: Noise, n: int, block: int, seed: int) -> Iterator[np.ndarray]:
    """α for n samples, `block` (a power of two) at a time, from a scrambled Sobol' sequence.

    Past the sequence's last dimension, the numbers are pseudo-random.
    """
    quantile, rng = noise.quantile(), np.random.default_rng(seed)
    quasi = min(2 * dimension, qmc.Sobol.MAXDIM)
    sequence = qmc.Sobol(quasi, rng=rng)
    for first in range(0, n, block):
        u = np.hstack([sequence.random(block), rng.random((block, 2 * dimension - quasi))])
        # The sequence can hit 0, whose quantile may be infinite.
        yield quantile(np.maximum(u[: n - first], 2.0**-31)).reshape(-1, 2, dimension)
