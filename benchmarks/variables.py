"""Stage 1 with more variables: a proof at 16, and stopped searches at 30 and 60."""

import numpy as np
import pandas as pd
from common import discriminant, highs_on_arrays, one_core, timed

from deada import models


def overlapping(n: int, m: int) -> object:
    y = np.arange(n) % 2
    X = pd.DataFrame(np.random.default_rng(m).normal(size=(n, m)) + 0.2 * y[:, None])
    return discriminant(X, y, models.Overlap(), models.L1())


models.solve(overlapping(200, 25), effort=1e-3)  # compile first
with one_core():
    ours, outcome = timed(models.solve, overlapping(100, 16))
    highs, expected = highs_on_arrays(overlapping(100, 16))
    assert outcome.optimal and abs(outcome.objective - expected) < 1e-6
    print(f"100 x 16, proven: HiGHS {highs:.1f} s, {highs / ours:.0f} times as long as deada")
    for n, m in ((200, 30), (400, 60)):
        ours, outcome = timed(models.solve, overlapping(n, m), effort=0.15)
        theirs = models.solve(overlapping(n, m), "highs", time_limit=10 * ours)
        print(
            f"{n} x {m}: s = {outcome.objective:.4f} (bound {outcome.bound:.4f}) in {ours:.1f} s; "
            f"HiGHS {theirs.objective:.4f} (bound {theirs.bound:.4f}) in ten times that"
        )
