"""Scale efficiency: how much of a unit's radial inefficiency is due to its size."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from deada.efficiency.analysis import dea
from deada.models.errors import DataError

_EQUAL = 1e-8


def scale_efficiency(
    table: Any, inputs: Sequence[Hashable], outputs: Sequence[Hashable], **options: Any
) -> pd.DataFrame:
    """Radial scores under constant and variable returns, their ratio, and each unit's returns.

    `scale` is at most 1, which is the most productive size. `returns` is "increasing" for a unit
    that is too small, "decreasing" for one too large, or "constant" (Färe, Grosskopf and Lovell
    1985). `options` are those of `dea`, other than `model` and `rts`.
    """
    if {"model", "rts"} & set(options):
        raise DataError("Scale efficiency compares radial scores, so it takes no model and no rts.")
    crs, vrs, nirs = (
        dea(table, inputs, outputs, model="radial", rts=rts, **options)
        for rts in ("crs", "vrs", "nirs")
    )
    scale = crs.score / vrs.score if vrs.orientation == "input" else vrs.score / crs.score
    constant = scale >= 1 - _EQUAL
    too_small = np.isclose(nirs.score, crs.score, rtol=_EQUAL, atol=0)
    returns = np.select([constant, too_small], ["constant", "increasing"], "decreasing")
    scores = {"crs": crs.score, "vrs": vrs.score, "scale": scale.mask(constant, 1.0)}
    return pd.DataFrame(scores | {"returns": pd.Series(returns, scale.index).where(scale.notna())})
