"""What every DEA model shares: weights under which no unit makes a profit."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyomo.environ as pyo

from deada.models.errors import DataError, check_choice
from deada.models.rows import rows

# The range of the intercept u₀ under each assumption about returns to scale.
RETURNS = {"vrs": (None, None), "crs": (0, 0), "nirs": (0, None), "ndrs": (None, 0)}


@dataclass(frozen=True)
class Technology:
    """The rows of `inputs` and `outputs`, and all that mixing and scaling them can achieve.

        loss(x, y) = v·x − u·y + u₀
        frontier     loss(x_j, y_j) ≥ 0     for every unit j        (dual: j's share as a peer)

    An `undesirable` output enters the loss as an input does. `scale` is what each column was
    divided by. A block gets the variables `weight[i]` (v or u) and `intercept` (u₀), the expression
    `raw_weight[i]`, and the mutable Params `z[j, i]` (the table) and `unit[i]` (the unit that is
    scored, at first the first row), whose loss is the expression `loss`.
    """

    inputs: pd.DataFrame
    outputs: pd.DataFrame
    rts: str = "vrs"
    undesirable: Collection[Hashable] = ()
    scale: Any = None

    def __post_init__(self) -> None:
        check_choice("returns to scale", self.rts, RETURNS)
        for name in self.undesirable:
            check_choice("output", name, self.outputs.columns)

    @property
    def names(self) -> list[Hashable]:
        return [*self.inputs.columns, *self.outputs.columns]

    @property
    def goods(self) -> list[Hashable]:
        """The columns of which more is better."""
        return [name for name in self.outputs.columns if name not in self.undesirable]

    def build(self, b: pyo.Block) -> None:
        names, goods = self.names, self.goods
        z = np.hstack([self.inputs.to_numpy(float), self.outputs.to_numpy(float)])
        if not np.isfinite(z).all():
            raise DataError("`inputs` or `outputs` holds a missing or infinite value.")
        scale = np.ones(len(names)) if self.scale is None else np.asarray(self.scale, float)
        cells = [dict(zip(names, row, strict=True)) for row in z.tolist()]

        b.variables = pyo.Set(initialize=names)
        b.rows = pyo.Set(initialize=range(len(z)))
        table = {(j, i): row[i] for j, row in enumerate(cells) for i in names}
        b.z = pyo.Param(b.rows, b.variables, initialize=table, mutable=True)
        b.unit = pyo.Param(b.variables, initialize=cells[0], mutable=True)
        b.weight = pyo.Var(b.variables)
        b.intercept = pyo.Var(bounds=RETURNS[self.rts])
        per_unit = {i: b.weight[i] / by for i, by in zip(names, scale.tolist(), strict=True)}
        b.raw_weight = pyo.Expression(b.variables, initialize=per_unit)

        def loss(values: Iterable[Any]) -> Any:
            terms = zip(names, values, strict=True)
            worth = ((-value if i in goods else value) * b.weight[i] for i, value in terms)
            return pyo.quicksum(worth) + b.intercept

        b.frontier = rows({j: loss(b.z[j, i] for i in names) >= 0 for j in b.rows})
        b.loss = pyo.Expression(expr=loss(b.unit.values()))
