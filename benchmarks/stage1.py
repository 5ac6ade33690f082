"""Stage 1, its re-solves and the default study, against HiGHS on the same MIP.

Run `python benchmarks/stage1.py` on an idle Linux machine. It takes about five minutes.
"""

import subprocess
import sys
import tempfile
from typing import Any

import numpy as np
import pandas as pd
from common import discriminant, highs_on_arrays, one_core, timed

import deada
from deada import models, sensitivity
from deada.datasets import INPUTS, OUTPUTS, branches

PEAK = """
import deada
from deada import sensitivity
from deada.datasets import INPUTS, OUTPUTS, branches
X = branches()
sensitivity.sobol(deada.DEADA().response(X, deada.dea(X, INPUTS, OUTPUTS).efficient), n=5000)
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def check_resolves(response: Any, X: pd.DataFrame, y: pd.Series, draws: str) -> None:
    """The last of a batch of noisy tables must get HiGHS's answer."""
    shape = 100, 1 if draws == "shared" else len(X), X.shape[1]
    tables = X.to_numpy() * (1 + 0.05 * np.random.default_rng(0).uniform(-1.73, 1.73, shape))
    expected = deada.DEADA(solver="highs").response(X, y)(tables[-1])
    assert abs(response(tables)[-1] - expected[0]) < 1e-6


def measure(seed: int) -> dict[str, float] | None:
    X = branches(78, seed)
    y = deada.dea(X, INPUTS, OUTPUTS).efficient
    highs, expected = highs_on_arrays(discriminant(X, y, models.Overlap(), models.L1()))
    first, overlap = timed(lambda: deada.DEADA().response(X, y)(X)[0])
    assert abs(overlap - expected) < 1e-6
    if overlap < 0.5e-4:
        return None

    row = {"HiGHS, ms": 1e3 * highs, "first solve, x": highs / first}
    for draws, n in (("shared", 4096), ("independent", 1024)):
        response, noise = deada.DEADA().response(X, y), sensitivity.Noise(draws=draws)
        seconds, result = timed(sensitivity.sobol, response, noise, n=n, n_jobs=1)
        assert set(result.routes) == {"kernel"}
        check_resolves(response, X, y, draws)
        row[f"{draws}, x"] = highs / (seconds / result.solves)
    with tempfile.TemporaryDirectory() as folder:
        seconds, _ = timed(lambda: deada.study(X, INPUTS, OUTPUTS, n_jobs=1).write(folder))
    return row | {"study, HiGHS solves": seconds / highs}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:  # compile and import everything first
        deada.study(branches(), INPUTS, OUTPUTS, samples=64).write(folder)
    with one_core():
        rows = {seed: measure(seed) for seed in range(10)}
    table = pd.DataFrame({seed: row for seed, row in rows.items() if row}).T
    table.loc["median"] = table.median()
    print(table.rename_axis("seed").round(1).to_string())
    kibibytes = int(subprocess.check_output([sys.executable, "-c", PEAK]))
    print(f"Peak memory at N = 5000, independent noise, all cores: {kibibytes * 1.024e-3:.0f} MB")


if __name__ == "__main__":
    main()
