"""The additive model of DEA (Charnes, Cooper, Golany, Seiford and Stutz 1985)."""

from collections.abc import Collection, Hashable
from functools import partial
from typing import Any

import pandas as pd
import pyomo.environ as pyo

from deada.models.dea.technology import Technology
from deada.models.rows import rows


def Additive(
    *,
    inputs: pd.DataFrame,
    outputs: pd.DataFrame,
    rts: str = "vrs",
    undesirable: Collection[Hashable] = (),
    scale: Any = None,
    joins: bool = False,
) -> pyo.Block:
    """A block that scores one unit (x₀, y₀) against the rows of `inputs` and `outputs`.

        goal      min  v·x₀ − u·y₀ + u₀
        frontier       v·x_j − u·y_j + u₀ ≥ 0     for every unit j     (dual: j's share as a peer)
        floor          v, u ≥ w                                        (dual: the slacks)
        itself         v·x₀ − u·y₀ + u₀ ≥ 0       if the unit `joins` the rows

    The optimum equals the largest w-weighted sum of input excesses and output shortfalls. The
    mutable Param `slack_weight[i]` holds w: at first 1, and 0 makes a column non-discretionary.
    `Technology` describes the other parts.
    """
    technology = Technology(inputs, outputs, rts, undesirable, scale)
    return pyo.Block(rule=partial(_build, technology, joins))


def _build(technology: Technology, joins: bool, b: pyo.Block, *_: Any) -> None:
    technology.build(b)
    b.slack_weight = pyo.Param(b.variables, initialize=1.0, mutable=True)
    b.floor = rows({i: b.weight[i] >= b.slack_weight[i] for i in b.variables})
    if joins:
        b.itself = pyo.Constraint(expr=b.loss >= 0)
    b.goal = pyo.Expression(expr=b.loss)
