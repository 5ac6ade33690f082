"""A DEA study's data and options, and what follows from them before anything is solved."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

MODELS = "additive", "radial", "sbm", "super"
WEIGHTINGS = "range", "mean", "std", "own", "none"


@dataclass(frozen=True)
class Problem:
    """`data` holds the units to score: inputs, then outputs. `reference` has the same columns."""

    data: pd.DataFrame
    reference: pd.DataFrame | None
    inputs: list[Hashable]
    outputs: list[Hashable]
    nondiscretionary: list[Hashable]
    undesirable: list[Hashable]
    model: str
    rts: str
    weighting: str
    orientation: str
    solver: Any
    constraints: Callable[[Any], object] | None

    @property
    def candidates(self) -> pd.DataFrame:
        """The units that may be peers."""
        return self.data if self.reference is None else self.reference

    @property
    def is_radial(self) -> bool:
        return self.model in ("radial", "super")

    @cached_property
    def sign(self) -> np.ndarray:
        """+1 for a column of which less is better, −1 for the others."""
        return np.where(self._among(self.inputs + self.undesirable), 1.0, -1.0)

    @cached_property
    def discretionary(self) -> np.ndarray:
        return ~self._among(self.nondiscretionary)

    @cached_property
    def moving(self) -> np.ndarray:
        """The columns that a radial score multiplies."""
        side = (self.sign > 0) == (self.orientation == "input")
        return side & self.discretionary & self.is_radial

    @cached_property
    def size(self) -> np.ndarray:
        return np.abs(self.candidates.to_numpy()).max(axis=0)

    @cached_property
    def span(self) -> np.ndarray:
        """Each column's range, or 0 if that is only round-off."""
        span = np.ptp(self.candidates.to_numpy(), axis=0)
        return np.where(span > 1e-10 * self.size, span, 0)

    @cached_property
    def scale(self) -> np.ndarray:
        """What divides each column: its range, or its size if it is constant."""
        # Only under variable returns does a column's level drop out, however far above its range.
        varying = np.maximum(self.span, 0 if self.rts == "vrs" else 1e-4 * self.size)
        return np.select([self.span > 0, self.size > 0], [varying, self.size], 1.0)

    def slack_weights(self, z: np.ndarray) -> np.ndarray:
        """The additive weight of each scaled slack of the units `z`; 0 in place of 1/0."""
        size = np.abs(z) if self.weighting == "own" else self._divisor
        return np.divide(self.discretionary, size, out=np.zeros(z.shape), where=size > 0)

    @cached_property
    def _divisor(self) -> np.ndarray:
        x, span = self.candidates.to_numpy(), self.span
        size = {
            "range": span * self.discretionary.sum(),
            "mean": np.abs(x).mean(axis=0),
            "std": np.where(span > 0, x.std(axis=0, ddof=min(1, len(x) - 1)), 0),
            "none": 1.0,
        }
        return size[self.weighting] / self.scale

    def score(self, loss: np.ndarray) -> np.ndarray:
        """The score that goes with a block's optimal `goal`."""
        if self.model == "additive":
            return loss
        return 1 - loss if self.higher_is_better else 1 + loss

    @property
    def higher_is_better(self) -> bool:
        return self.model == "sbm" or (self.is_radial and self.orientation == "input")

    def _among(self, names: list[Hashable]) -> np.ndarray:
        return np.array([name in names for name in self.data.columns])
