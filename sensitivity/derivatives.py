"""Local sensitivity: derivatives and elasticities at the data as they are."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from deada.models.errors import SolveError
from deada.sensitivity.design import VALUES_AT_ONCE
from deada.sensitivity.display import Displayed
from deada.sensitivity.response import Response
from deada.sensitivity.results import Several

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STEP, _LONGER = 1e-6, 1e5  # as a share of each value, and how much longer a second step is


@dataclass(frozen=True, repr=False, eq=False)
class LocalResult(Displayed):
    """`derivatives` has ∂y/∂x for each value, and `elasticities` that times x / y.

    `indices` adds them up for each factor: the `derivative` for a shift of all its values, and
    the `elasticity` for a rescaling. `kink` marks a factor with a value whose slopes up and down
    differ; their mean is given. `method` is "duals", which is exact, or "differences". Where the
    output is 0 there are no elasticities.
    """

    indices: pd.DataFrame
    derivatives: Any
    elasticities: Any
    output: Hashable
    nominal: float
    method: str

    def plot(self) -> "Figure":
        from deada.sensitivity.plots import plot_signed

        column = "derivative" if self.elasticities is None else "elasticity"
        return plot_signed(self.indices[column], f"{column.capitalize()} of {self.output}")

    def __repr__(self) -> str:
        return (
            f"Local sensitivity of {self.output} = {self.nominal:.6g}, from {self.method}\n"
            + self.indices.to_string(float_format="{:z.4g}".format)
        )


def local(response: Response) -> Any:
    """Derivatives from the duals where they exist and are unique, otherwise central differences.

    Returns a `LocalResult`, or `Several` of them.
    """
    x, factor_of = response.nominal.ravel(), response.factor_of.ravel()
    y = response(response.nominal).reshape(-1)
    typical = np.bincount(factor_of, np.abs(x)) / np.bincount(factor_of)
    step = _STEP * np.where(x != 0, np.abs(x), np.where(typical > 0, typical, 1)[factor_of])
    noise = 1e-11 * (np.abs(y) + 1e-2)  # what a solve's round-off can add to a difference

    def changes(moves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The output's gain for a move up, and its loss for a move down."""
        up, down = (
            response((x + sign * moves).reshape(-1, *response.nominal.shape)).reshape(
                len(moves), -1
            )
            for sign in (1, -1)
        )
        return up - y, y - down

    def differ(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.abs(first - second) > 1e-3 * np.maximum(np.abs(first), np.abs(second)) + noise

    gradient, method = response.gradient(), "duals"
    kinks = np.zeros((len(x), len(y)), bool)
    if gradient is not None:
        # At a degenerate optimum the duals are one choice of many. A step each way shows it.
        moves = step * np.random.default_rng(0).normal(size=len(x))
        moves = moves * (factor_of == np.arange(len(response.factors))[:, None])
        gradient = gradient.reshape(-1, 1)
        if any(differ(change, moves @ gradient).any() for change in changes(moves)):
            gradient = None
    if gradient is None:
        gradient, method = np.zeros(kinks.shape), "differences"
        for piece in np.array_split(
            np.arange(len(x)), min(1 + len(x) ** 2 // VALUES_AT_ONCE, len(x))
        ):
            alone = piece[:, None] == np.arange(len(x))
            up, down = changes(step * alone)
            gradient[piece], kinks[piece] = (up + down) / (2 * step[piece, None]), differ(up, down)
            # A small value's step can drown in the output's round-off. A long one stands in for
            # it, if its slope is straight and too slight for the short one to have seen.
            faint = np.maximum(np.abs(up), np.abs(down)) <= noise
            if faint.any():
                try:
                    up, down = changes(_LONGER * step * alone * faint.any(axis=1, keepdims=True))
                except SolveError:  # the long step left the model's domain
                    continue
                faint &= ~differ(up, down) & (np.abs(up) <= _LONGER * noise)
                slopes = (up + down) / (2 * _LONGER * step[piece, None])
                gradient[piece] = np.where(faint, slopes, gradient[piece])

    results = {
        name: _result(response, name, float(y[k]), gradient[:, k], kinks[:, k], method)
        for k, name in enumerate(response.outputs)
    }
    return Several(results, []) if isinstance(response.output, list) else results[response.output]


def _result(
    response: Response, name: Hashable, y: float, slopes: np.ndarray, kinks: np.ndarray, method: str
) -> LocalResult:
    per_value = {"derivative": slopes}
    if abs(y) > 1e-12 * np.abs(slopes * response.nominal.ravel()).sum():
        per_value["elasticity"] = slopes * response.nominal.ravel() / y
    factor_of = response.factor_of.ravel()
    sums = {column: np.bincount(factor_of, values) for column, values in per_value.items()}
    table = pd.DataFrame(sums, pd.Index(response.factors, name="factor"))
    named = {column: response.name_values(values) for column, values in per_value.items()}
    table["kink"] = np.bincount(factor_of, kinks) > 0
    return LocalResult(table, named["derivative"], named.get("elasticity"), name, y, method)
