"""Fitting msd on 10,000 × 20 through the estimator, against HiGHS on ready arrays."""

import numpy as np
import pandas as pd
from common import discriminant, highs_on_arrays, one_core, timed

import deada
from deada import models

deada.LPDiscriminant().fit([[0], [1], [2]], [0, 1, 1])  # compile and import everything first
for seed in range(2):
    y = np.arange(10_000) % 2
    X = pd.DataFrame(np.random.default_rng(seed).normal(size=(10_000, 20)) + 0.3 * y[:, None])
    with one_core():
        ours, fit = timed(deada.LPDiscriminant("msd").fit, X, y)
        highs, rival = highs_on_arrays(discriminant(X, y, models.MSD(), models.Gap()))
    assert abs(fit.rule_.objective - rival.objective) < 1e-6
    print(f"seed {seed}: HiGHS {highs:.2f} s, deada {ours:.2f} s, {ours / highs:.2f} times as long")
