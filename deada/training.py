"""Training data in a canonical order, and the way from it to a Pyomo model and back to a rule."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyomo.environ as pyo

from deada import models
from deada.columns import Columns
from deada.models.discriminant import Goal, Normalization
from deada.models.errors import DataError
from deada.models.solving.outcome import Outcome
from deada.rule import Rule

Constraints = Callable[[pyo.Block], Any]


@dataclass(frozen=True)
class Training:
    """Scaled rows in an order, and groups in an orientation, that depend on the values alone.

    Optima can tie, and a solver breaks ties by position. So the same data must reach it in the
    same way, however the user ordered the rows or named the groups.
    """

    columns: Columns
    z: pd.DataFrame  # the columns in use
    high: np.ndarray  # the model's G1
    rows: np.ndarray  # where each row stands in the user's table
    flipped: bool  # whether the model's G1 is the user's G2
    constraints: Constraints | None

    def take(self, rows: np.ndarray) -> "Training":
        """The rows where a mask in this order is true."""
        return replace(self, z=self.z[rows], high=self.high[rows], rows=self.rows[rows])

    def only(self, variables: list[Hashable]) -> "Training":
        return replace(self, z=self.z[variables])

    def model(self, goal: Goal, normalization: Normalization) -> pyo.ConcreteModel:
        """A model that minimises the goal of its block `rule`, under the user's constraints."""
        model = pyo.ConcreteModel()
        model.rule = models.Discriminant(
            data=self.z,
            groups=self.high,
            goal=goal,
            normalization=normalization,
            scale=self.columns.scale[self.z.columns],
        )
        model.objective = pyo.Objective(expr=model.rule.goal)
        if self.constraints is not None:
            self._restrict(model.rule, self.constraints)
        return model

    def _restrict(self, block: pyo.Block, constraints: Constraints) -> None:
        try:
            returned = constraints(block)
        except KeyError as error:
            aside = "".join(f" {k!r} is set aside: {why}." for k, why in self.columns.aside.items())
            raise DataError(f"`constraints` failed: {error.args[0]}.{aside}") from error
        # A function that returns its relations, as a Pyomo rule would, means them to hold.
        block.returned = pyo.ConstraintList()
        for relation in returned if isinstance(returned, list | tuple) else [returned]:
            if getattr(relation, "is_relational", bool)():
                block.returned.add(relation)

    def rule(self, weights: pd.Series, cutoff: float, gap: float, outcome: Outcome) -> Rule:
        """The user's rule, from the model's: G1 from `cutoff` up, and G2 from `gap` below it."""
        if self.flipped:
            weights, cutoff = -weights, gap - cutoff
        center, scale = self.columns.center, self.columns.scale
        weights = (weights.reindex(center.index, fill_value=0.0) + 0.0).rename("weight")
        return Rule(weights, cutoff, cutoff - gap / 2, center, scale, **vars(outcome))


def canonical(
    columns: Columns, encoded: pd.DataFrame, in_g1: np.ndarray, constraints: Constraints | None
) -> Training:
    """Sort the rows, and call G1 the group that sorts last, unless constraints refer to it."""
    if not columns.used:
        reasons = "; ".join(f"{name!r}: {why}" for name, why in columns.aside.items())
        raise DataError(f"No column can tell the groups apart ({reasons}).")
    x = encoded[columns.used].to_numpy()
    order = np.lexsort(x.T[::-1])
    g1, g2 = (x[order][in_g1[order] == side].tolist() for side in (True, False))
    flipped = constraints is None and g1 < g2
    high = in_g1 != flipped
    order = np.lexsort((high, *x.T[::-1]))
    z = columns.standardize(encoded)[columns.used].iloc[order]
    return Training(columns, z, high[order], order, flipped, constraints)


def weights_of(block: pyo.Block) -> pd.Series:
    return pd.Series([weight.value for weight in block.weight.values()], list(block.variables))
