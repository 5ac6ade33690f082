"""Data envelopment analysis: which units are efficient, and what the others could achieve."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyomo.environ as pyo

from deada import models
from deada.checks import as_table, find_columns, numbers
from deada.models.errors import DataError, check_choice

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WEIGHTINGS = "range", "mean", "std", "own", "none"
_ZERO = 1e-9  # on columns divided by their range


@dataclass(frozen=True, repr=False)
class Efficiency:
    """The result of `dea`, in the user's units.

    `score` is the weighted sum of a unit's `slacks`, so 0 is efficient. `targets` are the values
    it could reach, by mixing the units in `peers` (a column for each unit that is a peer).
    """

    score: pd.Series
    efficient: pd.Series
    slacks: pd.DataFrame
    targets: pd.DataFrame
    peers: pd.DataFrame
    inputs: list[Hashable]
    outputs: list[Hashable]
    rts: str
    weighting: str
    routes: dict[str, int]

    @property
    def rank(self) -> pd.Series:
        """1 for the best score; tied units share a rank."""
        return self.score.rank(method="min").astype(int).rename("rank")

    def summary(self) -> pd.DataFrame:
        """A row for each unit: score, rank, label, and its peers from the largest share down."""
        shares, names = self.peers.to_numpy(), self.peers.columns.astype(str).to_numpy()
        peers = [
            ", ".join(f"{names[k]} ({row[k]:.2f})" for k in np.argsort(-row)[: (row > 0).sum()])
            for row in shares
        ]
        return pd.concat([self.score, self.rank, self.efficient], axis=1).assign(peers=peers)

    def plot(self) -> "Figure":
        """Bars for the units furthest from the frontier."""
        from deada.plots import plot_inefficiency

        return plot_inefficiency(self.score)

    def __repr__(self) -> str:
        return (
            f"Efficiency(additive, {self.rts}, {self.weighting} weights: "
            f"{self.efficient.sum()} of {len(self.score)} units efficient)"
        )


def dea(
    table: Any,
    inputs: Sequence[Hashable],
    outputs: Sequence[Hashable],
    *,
    model: str = "additive",
    rts: str = "vrs",
    weighting: str = "range",
    solver: Any = "auto",
) -> Efficiency:
    """Score each row of `table` against all rows, itself included.

    `rts` is "vrs", "crs", "nirs" or "ndrs". `weighting` divides each slack by m times its column's
    "range", by the column's "mean" or "std", by the unit's "own" value, or by nothing ("none").
    Which units are efficient does not depend on it.
    """
    check_choice("DEA model", model, ["additive"])
    check_choice("weighting", weighting, WEIGHTINGS)
    table = as_table(table)
    inputs, outputs = find_columns(table, inputs, "input"), find_columns(table, outputs, "output")
    if both := [name for name in inputs if name in outputs]:
        raise DataError(f"Column {both[0]!r} is both an input and an output.")
    data = numbers(table[inputs + outputs])
    x, span = data.to_numpy(), np.ptp(data.to_numpy(), axis=0)
    unit = np.where(span > 0, span, np.where(x[0] != 0, np.abs(x[0]), 1))
    scaled = data / unit

    lp = pyo.ConcreteModel()
    lp.dea = block = models.Additive(inputs=scaled[inputs], outputs=scaled[outputs], rts=rts)
    lp.objective = pyo.Objective(expr=block.goal)
    if rts != "vrs":
        _check_signs(data, inputs, rts)
    resolve = models.Resolver(
        lp,
        [*block.unit.values(), *block.slack_weight.values()],
        solver,
        duals=[*block.floor.values(), *block.frontier.values()],
    )

    # Labels come from equal weights on the scaled columns, where "zero" has a meaning.
    m = x.shape[1]
    batch = resolve(np.hstack([x / unit, np.broadcast_to(span > 0, x.shape)]))
    duals, routes = batch.duals, batch.routes
    efficient = (duals[:, :m].toarray() * (span > 0)).max(axis=1) <= _ZERO
    weights = _weights(data, weighting)
    rest = np.flatnonzero(~efficient)
    duals = duals[rest]
    if weighting != "range" and len(rest):
        batch = resolve(np.hstack([x[rest] / unit, _centred(weights[rest] * unit)]))
        duals, routes = batch.duals, routes + batch.routes

    duals.data[duals.data <= _ZERO / 100] = 0
    slacks = np.zeros_like(x)
    slacks[rest] = duals[:, :m].toarray() * unit
    used = np.flatnonzero(efficient | (duals[:, m:].sum(axis=0) > 0))
    shares = (np.arange(len(x))[:, None] == used).astype(float)
    shares[rest] = duals[:, m + used].toarray()
    direction = np.repeat([-1, 1], [len(inputs), len(outputs)])
    return Efficiency(
        score=pd.Series((slacks * weights).sum(axis=1), data.index, name="score"),
        efficient=pd.Series(efficient, data.index, name="efficient"),
        slacks=pd.DataFrame(slacks, data.index, data.columns),
        targets=data + direction * slacks,
        peers=pd.DataFrame(shares, data.index, data.index[used].rename("peer")),
        inputs=inputs,
        outputs=outputs,
        rts=rts,
        weighting=weighting,
        routes=dict(routes),
    )


def _weights(data: pd.DataFrame, weighting: str) -> np.ndarray:
    """The weight of each unit's slack in each column; 0 where it would divide by 0."""
    x = data.to_numpy()
    varies = np.ptp(x, axis=0) > 0
    size = {
        "range": np.ptp(x, axis=0) * x.shape[1],
        "mean": np.abs(x).mean(axis=0),
        "std": np.where(varies, data.std(), 0),
        "own": np.abs(x),
        "none": np.ones(x.shape[1]),
    }[weighting]
    return np.divide(1, size, out=np.zeros_like(x), where=size > 0)


def _centred(weights: np.ndarray) -> np.ndarray:
    """Rescale each row so that its largest and smallest weights are equally far from 1."""
    smallest = np.where(weights > 0, weights, np.inf).min(axis=1, keepdims=True)
    return weights / np.sqrt(smallest * weights.max(axis=1, keepdims=True, initial=1e-300))


def _check_signs(data: pd.DataFrame, inputs: list[Hashable], rts: str) -> None:
    """Where units can be scaled, a negative value or a free output has no meaning."""
    if len(negative := np.argwhere(data.to_numpy() < 0)):
        row, column = negative[0]
        raise DataError(
            f"Row '{data.index[row]}', column {data.columns[column]!r} is negative, which "
            f"rts={rts!r} cannot take. The additive model with rts='vrs' can."
        )
    idle = (data[inputs] == 0).all(axis=1) & data.any(axis=1)
    if rts != "nirs" and idle.any():
        raise DataError(
            f"Row '{idle.idxmax()}' has outputs but no inputs, which rts={rts!r} cannot take. "
            "The additive model with rts='vrs' can."
        )
