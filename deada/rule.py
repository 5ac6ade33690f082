"""A fitted linear rule."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True, repr=False)
class Rule:
    """Scores a row as Σ weights·z, on scaled data; G1 lies above the `threshold`.

    `cutoff` is the model's own variable (d or c), and `threshold` the middle of the gap it leaves.
    No rule has an objective beyond `bound`, and `optimal` says whether this one is proven to reach
    it. `route` names what solved it, and `reason` why nothing faster did.
    """

    weights: pd.Series
    cutoff: float
    threshold: float
    center: pd.Series
    scale: pd.Series
    objective: float
    bound: float
    optimal: bool
    route: str
    reason: str = ""
    note: str = ""

    @property
    def raw_weights(self) -> pd.Series:
        """The weights per unit of each of the user's columns."""
        return (self.weights / self.scale).rename("raw_weight")

    @property
    def raw_threshold(self) -> float:
        """G1 lies where Σ raw_weights·x exceeds this."""
        return self.threshold + float(self.raw_weights @ self.center)

    def score(self, z: pd.DataFrame) -> np.ndarray:
        return z.to_numpy() @ self.weights.to_numpy()

    def __repr__(self) -> str:
        status = "optimal" if self.optimal else f"not proven, bound {self.bound:.6g}"
        terms = " ".join(f"{w:+.6g} {name}" for name, w in self.raw_weights.items() if w)
        lines = [
            f"Rule(objective {self.objective:.6g}, {status}, by {self.route})",
            f"  G1 when {terms or 0} > {self.raw_threshold:.6g}",
        ]
        return "\n".join(lines + ([f"  {self.note}"] if self.note else []))
