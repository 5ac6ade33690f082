"""The radial models (Charnes, Cooper and Rhodes 1978; Banker, Charnes and Cooper 1984)."""

from collections.abc import Collection, Hashable
from functools import partial
from typing import Any

import pandas as pd
import pyomo.environ as pyo

from deada.models.dea.technology import Technology
from deada.models.errors import DataError, check_choice
from deada.models.rows import rows

ORIENTATIONS = "input", "output"


def Radial(
    *,
    inputs: pd.DataFrame,
    outputs: pd.DataFrame,
    rts: str = "vrs",
    orientation: str = "input",
    nondiscretionary: Collection[Hashable] = (),
    undesirable: Collection[Hashable] = (),
    scale: Any = None,
) -> pyo.Block:
    """A block that finds how far one unit (x₀, y₀) can shrink its inputs, or grow its outputs.

        goal           min  v·x₀ − u·y₀ + u₀
        frontier            v·x_j − u·y_j + u₀ ≥ 0     for every unit j  (dual: j's share as a peer)
        normalization       v·x₀ = 1 (input)  or  u·y₀ = 1 (output)
        floor               v, u ≥ 0

    The score is θ = 1 − goal (input) or φ = 1 + goal (output). The normalisation leaves out
    `nondiscretionary` columns (after Banker and Morey 1986), and counts `undesirable` outputs as
    inputs. Without the unit's own row in `frontier` this is super-efficiency (Andersen and Petersen
    1993). `Technology` describes the other parts.
    """
    check_choice("orientation", orientation, ORIENTATIONS)
    technology = Technology(inputs, outputs, rts, undesirable, scale)
    side = [i for i in technology.names if (i in technology.goods) == (orientation == "output")]
    moving = [i for i in side if i not in nondiscretionary]
    if not moving:
        raise DataError(f"orientation={orientation!r} needs a discretionary {orientation}.")
    return pyo.Block(rule=partial(_build, technology, moving))


def _build(technology: Technology, moving: list[Hashable], b: pyo.Block, *_: Any) -> None:
    technology.build(b)
    b.normalization = pyo.Constraint(expr=sum(b.unit[i] * b.weight[i] for i in moving) == 1)
    b.floor = rows({i: b.weight[i] >= 0 for i in b.variables})
    b.goal = pyo.Expression(expr=b.loss)
