"""A linear discriminant as a Pyomo block: weights, a normalisation and a goal."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyomo.environ as pyo

from deada.models.errors import DataError

EPSILON = 1e-4


class Normalization(Protocol):
    """Keeps the weights from vanishing."""

    def build(self, block: pyo.Block) -> None:
        """Add variables and constraints to `block`."""


class Goal(Protocol):
    """Says what a good rule is."""

    def build(self, block: pyo.Block) -> Any:
        """Add variables and constraints to `block`, and return the expression to minimise."""


def Discriminant(
    *index: Any,
    data: Any,
    groups: Any,
    goal: Goal,
    normalization: Normalization,
    scale: Any = None,
) -> pyo.Block:
    """A block that scores observation j as Σ_i weight_i z_ij and compares it with a cut-off.

    `data` is a table of scaled values and `groups` holds two labels, of which the second in
    sorted order is G1, the group with high scores. `scale` is what each column was divided by.
    With an `index`, each of these three may be a mapping from index to value.

    The block has sets `variables`, `rows`, `g1` and `g2`; the mutable Param `z[j, i]`; variables
    `weight[i]` and `cutoff`; expressions `raw_weight[i]`, `score[j]` and `goal`; and whatever the
    goal and the normalisation add. It declares no Objective, so several can share a model.
    """
    return pyo.Block(*index, rule=partial(_build, data, groups, scale, goal, normalization))


def _build(
    data: Any,
    groups: Any,
    scale: Any,
    goal: Goal,
    normalization: Normalization,
    block: pyo.Block,
    *index: Any,
) -> None:
    if block.parent_component().is_indexed():
        data, groups, scale = (
            each[block.index()] if isinstance(each, Mapping) else each
            for each in (data, groups, scale)
        )
    table = pd.DataFrame(data)
    z, names, rows = table.to_numpy(float), list(table.columns), range(len(table))
    labels, group = np.unique(np.asarray(groups), return_inverse=True)
    if len(labels) != 2 or group.shape != (len(z),):
        raise DataError("`groups` must give each row of `data` one of exactly two labels.")
    if not np.isfinite(z).all():
        raise DataError("`data` holds a missing or infinite value.")
    divisor = np.ones(len(names)) if scale is None else np.asarray(scale, float)

    block.variables = pyo.Set(initialize=names)
    block.rows = pyo.Set(initialize=rows)
    block.g1 = pyo.Set(initialize=np.flatnonzero(group == 1).tolist())
    block.g2 = pyo.Set(initialize=np.flatnonzero(group == 0).tolist())
    cells = dict(zip(((j, i) for j in rows for i in names), z.ravel().tolist(), strict=True))
    block.z = pyo.Param(block.rows, block.variables, initialize=cells, mutable=True)

    block.weight = pyo.Var(block.variables)
    block.cutoff = pyo.Var()
    weight = dict(block.weight.items())
    block.raw_weight = pyo.Expression(
        block.variables,
        initialize={i: weight[i] / by for i, by in zip(names, divisor.tolist(), strict=True)},
    )
    block.score = pyo.Expression(
        block.rows,
        initialize={j: pyo.quicksum(block.z[j, i] * weight[i] for i in names) for j in rows},
    )
    normalization.build(block)
    block.goal = pyo.Expression(expr=goal.build(block))


def data_of(block: pyo.Block) -> np.ndarray:
    """The present values of `block.z`, a row for each observation."""
    return np.array([cell.value for cell in block.z.values()]).reshape(len(block.rows), -1)
