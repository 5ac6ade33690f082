"""The additive model of DEA (Charnes, Cooper, Golany, Seiford and Stutz 1985)."""

from functools import partial
from typing import Any

import pandas as pd
import pyomo.environ as pyo

from deada.models.errors import check_choice
from deada.models.rows import rows

# The range of the intercept u₀ under each assumption about returns to scale.
RETURNS = {"vrs": (None, None), "crs": (0, 0), "nirs": (0, None), "ndrs": (None, 0)}


def Additive(*, inputs: pd.DataFrame, outputs: pd.DataFrame, rts: str = "vrs") -> pyo.Block:
    """A block that scores one unit (x₀, y₀) against the rows of `inputs` and `outputs`.

        min  v·x₀ − u·y₀ + u₀
             v·x_j − u·y_j + u₀ ≥ 0     for every unit j        (dual: j's share as a peer)
             v, u ≥ w                                           (dual: the slacks)

    This multiplier form has few variables and many rows, and its optimum equals the largest
    w-weighted sum of input excesses and output shortfalls. `weight[i]` is v or u. The mutable
    Params `unit[i]` and `slack_weight[i]` hold (x₀, y₀) and w; they start at the first row and 1.
    """
    check_choice("returns to scale", rts, RETURNS)
    return pyo.Block(rule=partial(_build, inputs, outputs, rts))


def _build(inputs: pd.DataFrame, outputs: pd.DataFrame, rts: str, b: pyo.Block, *_: Any) -> None:
    table = pd.concat([inputs, outputs], axis=1)
    names = list(table.columns)
    signs = [1] * inputs.shape[1] + [-1] * outputs.shape[1]

    b.variables = pyo.Set(initialize=names)
    b.unit = pyo.Param(b.variables, initialize=table.iloc[0].to_dict(), mutable=True)
    b.slack_weight = pyo.Param(b.variables, initialize=1.0, mutable=True)
    b.weight = pyo.Var(b.variables)
    b.intercept = pyo.Var(bounds=RETURNS[rts])
    weights = list(b.weight.values())

    def loss(unit: Any) -> Any:
        terms = zip(signs, unit, weights, strict=True)
        return pyo.quicksum(sign * value * weight for sign, value, weight in terms) + b.intercept

    b.frontier = rows({j: loss(unit) >= 0 for j, unit in enumerate(table.to_numpy().tolist())})
    b.floor = rows({i: b.weight[i] >= b.slack_weight[i] for i in names})
    b.goal = pyo.Expression(expr=loss(b.unit.values()))
