"""Stage 2 of DEA-DA (Sueyoshi 2004): the fewest misclassified observations."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyomo.environ as pyo

from deada.models.discriminant import EPSILON, data_of
from deada.models.rows import rows


@dataclass(frozen=True)
class Misclassified:
    """min w₁ Σ_G1 y_j + w₂ Σ_G2 y_j, where c is the block's `cutoff` and y its binary `wrong`.

        score_j − c + M_j y_j ≥ 0     j in G1
        score_j − c − M_j y_j ≤ −ε    j in G2

    `costs` is (w₁, w₂). It needs ‖λ‖₁ ≤ 1, from which M_j follows.
    """

    epsilon: float = EPSILON
    costs: tuple[float, float] = (1.0, 1.0)

    def build(self, b: pyo.Block) -> Any:
        b.wrong = pyo.Var(b.rows, within=pyo.Binary)
        c, y, M = b.cutoff, b.wrong, (_reach(data_of(b)) + self.epsilon).tolist()
        b.g1_right = rows({j: b.score[j] - c + M[j] * y[j] >= 0 for j in b.g1})
        b.g2_right = rows({j: b.score[j] - c - M[j] * y[j] <= -self.epsilon for j in b.g2})
        w1, w2 = self.costs
        return w1 * sum(y[j] for j in b.g1) + w2 * sum(y[j] for j in b.g2)


def _reach(z: np.ndarray) -> np.ndarray:
    """How far each score can lie from any other score, or from 0, when ‖λ‖₁ ≤ 1."""
    low, high = z.min(axis=0, initial=0), z.max(axis=0, initial=0)
    return np.maximum(z - low, high - z).max(axis=1)
