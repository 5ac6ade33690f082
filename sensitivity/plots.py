"""Pictures of sensitivity results."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from deada.sensitivity.style import BLUE, GREY, INK, canvas, label_rows


def plot_indices(indices: pd.DataFrame, label: str) -> Figure:
    """First-order and total indices with their intervals, the largest first."""
    indices = indices.sort_values("ST", ascending=False, kind="stable")
    with canvas(1.0 + 0.32 * len(indices)) as (figure, axes):
        for shift, column, colour, name in (
            (-0.19, "S1", BLUE, "alone (S1)"),
            (0.19, "ST", GREY, "with interactions (ST)"),
        ):
            axes.barh(
                np.arange(len(indices)) + shift,
                indices[column],
                height=0.36,
                color=colour,
                label=name,
                xerr=indices[f"{column}_conf"],
                error_kw={"ecolor": INK, "elinewidth": 0.8},
            )
        label_rows(axes, list(indices.index))
        axes.set_xlabel(f"{label}, with 95% intervals")
        figure.legend(loc="outside upper right", ncols=2)
    return figure
