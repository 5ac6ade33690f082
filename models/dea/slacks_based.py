"""The slacks-based measure (Tone 2001)."""

from collections.abc import Collection, Hashable
from functools import partial
from typing import Any

import pandas as pd
import pyomo.environ as pyo

from deada.models.dea.technology import Technology
from deada.models.rows import rows


def SlacksBased(
    *,
    inputs: pd.DataFrame,
    outputs: pd.DataFrame,
    rts: str = "vrs",
    nondiscretionary: Collection[Hashable] = (),
    undesirable: Collection[Hashable] = (),
    scale: Any = None,
) -> pyo.Block:
    """A block for the least ρ = (1 − mean of s⁻/x₀) / (1 + mean of s⁺/y₀) of one unit (x₀, y₀).

        goal          min  1 − ρ
        frontier           v·x_j − u·y_j + u₀ ≥ 0     for every unit j  (dual: t × j's share)
        balance            ρ + v·x₀ − u·y₀ + u₀ = 1                     (dual: −t)
        input_floor        v_i x₀_i ≥ 1/m             for each of the m discretionary inputs
        output_floor       u_r y₀_r ≥ ρ/s             for each of the s discretionary outputs
        floor              v, u ≥ 0

    ρ is the variable `ratio`. The excess of an `undesirable` output counts among s⁺ (after Tone
    2004). `Technology` describes the other parts.
    """
    technology = Technology(inputs, outputs, rts, undesirable, scale)
    return pyo.Block(rule=partial(_build, technology, nondiscretionary))


def _build(technology: Technology, fixed: Collection[Hashable], b: pyo.Block, *_: Any) -> None:
    technology.build(b)
    inputs = [i for i in technology.inputs.columns if i not in fixed]
    outputs = [r for r in technology.outputs.columns if r not in fixed]
    b.ratio = pyo.Var()
    b.balance = pyo.Constraint(expr=b.ratio + b.loss == 1)
    b.input_floor = rows({i: b.unit[i] * b.weight[i] >= 1 / len(inputs) for i in inputs})
    b.output_floor = rows({r: b.unit[r] * b.weight[r] >= b.ratio / len(outputs) for r in outputs})
    b.floor = rows({i: b.weight[i] >= 0 for i in b.variables})
    b.goal = pyo.Expression(expr=1 - b.ratio)
