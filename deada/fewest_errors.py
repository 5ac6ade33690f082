"""The rule with the fewest errors, with a count that big M cannot have falsified."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyomo.environ as pyo

from deada import models
from deada.models.discriminant import Normalization
from deada.models.errors import StoppedError
from deada.models.solving.outcome import Outcome
from deada.rule import Rule
from deada.training import Training, weights_of

_MAX_CUTS = 10


class _Plane(NamedTuple):
    weights: pd.Series
    cutoff: float
    errors: float


@dataclass(frozen=True)
class FewestErrors:
    """The problem of stage 2. `costs` are those of an error in the user's G1 and G2."""

    training: Training
    normalization: Normalization
    epsilon: float
    costs: tuple[float, float]
    solve: Callable[[pyo.ConcreteModel], Outcome]
    seconds: float = math.inf  # after which a false answer is not followed by another solve

    def rule(self, start: pd.Series) -> Rule:
        """Solve, and recount. `start` holds weights in the user's orientation to fall back on."""
        training = self.training
        outcome, best = Outcome(math.inf, 0.0, False, "none", "the solver found no rule"), None
        guesses = [start[training.z.columns] * (-1 if training.flipped else 1)]
        if len(set(training.high)) == 2:
            outcome, best = self._search(outcome, guesses)
        return self._recounted(outcome, best, guesses)

    def _search(self, outcome: Outcome, guesses: list[pd.Series]) -> tuple[Outcome, _Plane | None]:
        """Solve until the rows that the solver calls right can really be parted."""
        training, deadline, best = self.training, time.monotonic() + self.seconds, None
        goal = models.Misclassified(self.epsilon, self._oriented_costs)
        model = training.model(goal, self.normalization)
        block, model.cuts = model.rule, pyo.ConstraintList()
        for _ in range(_MAX_CUTS):
            try:
                outcome = self.solve(model)
            except StoppedError:
                break
            claimed = np.array([wrong.value < 0.5 for wrong in block.wrong.values()])
            best = self._widest(claimed)
            guesses.append(weights_of(block))
            if best is not None or time.monotonic() > deadline:
                break
            model.cuts.add(sum(block.wrong[j] for j in np.flatnonzero(claimed).tolist()) >= 1)
        return outcome, best

    def _recounted(self, outcome: Outcome, best: _Plane | None, guesses: list[pd.Series]) -> Rule:
        training = self.training
        bound = max(outcome.bound, 0.0)
        if all(float(cost).is_integer() for cost in self.costs):
            bound = math.ceil(bound - 1e-6)
        if best is None or best.errors > bound + 1e-6:
            planes = [best, *(self._widest(self._best_cut(weights)) for weights in guesses)]
            planes.append(self._widest(training.high))
            best = min((plane for plane in planes if plane), key=lambda plane: plane.errors)
        optimal = best.errors <= bound + 1e-6
        bound = best.errors if optimal else float(bound)
        outcome = replace(outcome, objective=best.errors, bound=bound, optimal=optimal)
        rule = training.rule(best.weights, best.cutoff, self.epsilon, outcome)
        if best.weights.any():
            return rule
        group = "G1" if rule.threshold < 0 else "G2"
        return replace(rule, note=f"It is a constant rule: every row it decides goes to {group}.")

    @property
    def _oriented_costs(self) -> Any:
        return self.costs[::-1] if self.training.flipped else self.costs

    @property
    def _row_costs(self) -> np.ndarray:
        return np.where(self.training.high, *self._oriented_costs)

    def _widest(self, right: np.ndarray) -> _Plane | None:
        """The plane that parts these rows by the widest gap, or None if no gap reaches ε.

        That is stage 1 on those rows, which has no big M. Its errors are counted from its weights.
        """
        high = self.training.high
        if len(set(high[right])) < 2:
            weights = pd.Series(0.0, self.training.z.columns)
            cutoff = self.epsilon / 2 + (-1 if high[right].all() else 1)
        else:
            model = self.training.take(right).model(
                models.Overlap(self.epsilon), self.normalization
            )
            if self.solve(model).objective > self.epsilon * 1e-3:
                return None
            weights, cutoff = weights_of(model.rule), model.rule.cutoff.value
        above = self.training.z.to_numpy() @ weights.to_numpy() > cutoff - self.epsilon / 2
        return _Plane(weights, cutoff, float(self._row_costs[above != high].sum()))

    def _best_cut(self, weights: pd.Series) -> np.ndarray:
        """The rows that these weights get right at their best cut-off."""
        score, high = self.training.z.to_numpy() @ weights.to_numpy(), self.training.high
        order = np.argsort(score)
        ranked, costs = score[order], self._row_costs[order]
        g1_below = np.r_[0, np.cumsum(costs * high[order])]
        g2_below = np.r_[0, np.cumsum(costs * ~high[order])]
        cuts = np.r_[ranked, np.inf]
        gains = g2_below[np.searchsorted(ranked, cuts - self.epsilon, "right")]
        cut = cuts[np.argmax(gains - g1_below[np.searchsorted(ranked, cuts)])]
        return np.where(high, score >= cut, score <= cut - self.epsilon)
