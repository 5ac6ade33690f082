"""Sobol' indices: the share of an output's variance that each factor's noise explains."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from SALib.analyze.sobol import analyze

from deada.models.errors import DataError, SolveError
from deada.sensitivity.design import Design, design_for, stream
from deada.sensitivity.noise import Noise
from deada.sensitivity.response import Evaluation, Response
from deada.sensitivity.running import progress_bar, run_blocks

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_SAMPLES = 2**20
_VALUES_PER_BLOCK = 2**20
_COLUMNS = ["S1", "S1_conf", "ST", "ST_conf"]


class NoVarianceError(DataError):
    """The output does not vary, so there is no variance to share out."""


@dataclass(frozen=True, repr=False, eq=False)
class SobolResult:
    """`indices` has a row for each factor: the first-order index S1, the total index ST, and the
    half-widths of their 95% bootstrap intervals. A factor without noise has zeros.

    `nominal` is the output without noise; `mean` and `sd` describe it with noise. `routes` counts
    the solves that came by each route.
    """

    indices: pd.DataFrame
    output: str
    nominal: float
    mean: float
    sd: float
    noise: Noise
    n: int
    seed: int
    routes: dict[str, int]

    @property
    def solves(self) -> int:
        return sum(self.routes.values())

    @property
    def unclear(self) -> list[object]:
        """The factors whose first-order index cannot be told from 0."""
        return list(self.indices.index[self.indices["S1"] <= self.indices["S1_conf"]])

    def plot(self) -> "Figure":
        """Bars for both indices, with their intervals."""
        from deada.sensitivity.plots import plot_indices

        return plot_indices(self.indices, f"Share of the variance of {self.output}")

    def __repr__(self) -> str:
        return (
            f"Sobol' indices of {self.output}, {self.noise.draws} noise, N = {self.n}\n"
            f"{self.indices.to_string(float_format='{:.3f}'.format)}\n"
            f"without noise {self.nominal:.4g}; with it, mean {self.mean:.4g} and sd {self.sd:.3g}"
        )


def sobol(
    response: Response,
    noise: Noise | None = None,
    *,
    n: int = 1024,
    seed: int = 0,
    n_jobs: int = -1,
    progress: bool | None = None,
) -> SobolResult:
    """Estimate S1_i = Var(E[Y | X_i]) / Var(Y) and ST_i = E[Var(Y | X_~i)] / Var(Y).

    It costs n × (factors + 2) solves. Any n works, and powers of two converge best. A seed gives
    the same numbers whatever `n_jobs` is. The `progress` bar shows by default in a terminal.
    """
    check_run(n, seed, n_jobs)
    noise = noise or Noise()
    design = design_for(response, noise)
    if len(design.noisy) == 0:
        raise NoVarianceError(
            "There is no variance: no value has noise. Where values are 0, use sd=."
        )
    nominal = float(response(response.nominal)[0])

    # Blocks depend on the problem alone, and each starts afresh, so workers cannot change a digit.
    fits = _VALUES_PER_BLOCK // (design.width * response.nominal.size)
    wanted = min(fits, 256 if response.thread_safe else n // 128)
    block = 1 << max(int(wanted), 1).bit_length() - 1
    alphas = stream(design.dimension, noise, n, block, seed)
    work = partial(_solve_block, response, design)
    y, done, routes = np.empty(n * design.width), 0, Counter[str]()
    with progress_bar(f"{noise.draws.capitalize()} noise", len(y), progress) as advance:
        for part in run_blocks(work, alphas, math.ceil(n / block), n_jobs, response.thread_safe):
            y[done : done + len(part.values)] = part.values
            done += len(part.values)
            routes += part.routes
            advance(len(part.values))

    plain = y.reshape(n, -1)[:, [0, -1]]  # A and B
    if plain.std() <= 1e-12 * np.abs(plain).max():
        raise NoVarianceError(f"There is no variance: {response.output} stays at {nominal:.6g}.")
    indices = pd.DataFrame(0.0, pd.Index(response.factors, name="factor"), _COLUMNS)
    indices.iloc[design.noisy] = _analyze(y, len(design.noisy), seed)
    mean, sd = float(plain.mean()), float(plain.std(ddof=1))
    return SobolResult(indices, response.output, nominal, mean, sd, noise, n, seed, dict(routes))


def check_run(n: int, seed: int, n_jobs: int) -> None:
    if not isinstance(n, Integral) or not 2 <= n <= MAX_SAMPLES:
        raise DataError(f"The number of samples must be from 2 to {MAX_SAMPLES:,}, not {n!r}.")
    if not isinstance(seed, Integral) or seed < 0:
        raise DataError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
    if not isinstance(n_jobs, Integral | None) or n_jobs == 0:
        raise DataError(f"The number of jobs must be positive, or -1 for all, not {n_jobs!r}.")


def _solve_block(response: Response, design: Design, alpha: np.ndarray) -> Evaluation:
    try:
        return response.solve(design.tables(alpha))
    except SolveError as error:
        raise SolveError(f"A noisy draw failed, so there are no indices. {error}") from error


def _analyze(y: np.ndarray, n_factors: int, seed: int) -> np.ndarray:
    problem = {"num_vars": n_factors, "names": [f"x{k}" for k in range(n_factors)]}
    result = analyze(problem, y, calc_second_order=False, seed=seed + 1)  # its 0 means unseeded
    return np.column_stack([result[column] for column in _COLUMNS])
