"""Screening against library models on each row set, and effects against the model's predictions.

Run `python benchmarks/importance.py FILE` on an idle Linux machine, where FILE holds the business
cycle data that examples/business_cycle.py describes. It takes about half a minute.
"""

import argparse
import runpy
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from common import one_core, timed
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

from deada.sensitivity import importance

ROW_SETS = 30  # the libraries are timed on a seeded sample, and scaled up to all row sets


def forward_regression(x: np.ndarray, y: np.ndarray) -> list[int]:
    chosen, current = list[int](), sm.OLS(y, np.ones(len(y))).fit()
    while current.ssr > 1e-9 and len(chosen) < len(y) - 2:
        others = set(range(x.shape[1])) - set(chosen)
        fits = {k: sm.OLS(y, sm.add_constant(x[:, [*chosen, k]])).fit() for k in others}
        best = min(fits, key=lambda k: fits[k].ssr)
        if fits[best].compare_f_test(current)[1] > 0.2:
            break
        chosen, current = [*chosen, best], fits[best]
    return chosen


def stepwise_lda(x: np.ndarray, y: np.ndarray) -> set[int]:
    def rate(columns: set[int]) -> float:
        lda = LinearDiscriminantAnalysis(solver="lsqr")
        return cross_val_score(lda, x[:, list(columns)], y, cv=LeaveOneOut()).mean()

    chosen, current = set[int](), max(y.mean(), 1 - y.mean())
    while True:
        neighbours = [chosen ^ {k} for k in range(x.shape[1]) if chosen != {k}]
        best, columns = max(((rate(each), each) for each in neighbours), key=lambda pair: pair[0])
        if not best >= current + 0.05:
            return chosen
        chosen, current = columns, best


def with_libraries(x: np.ndarray, y: np.ndarray) -> None:
    if y.min() < y.max():
        forward_regression(x, y)
        DecisionTreeClassifier().fit(x, y)
        DecisionTreeClassifier(max_depth=1).fit(x, y)
        stepwise_lda(x, y)


def screening(file: str) -> None:
    example = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "business_cycle.py"))
    X = pd.read_csv(file, index_col=0)
    y = example["is_down"](X.pop("PHASEN"))
    importance.plackett_burman(X, y, runs=4)  # compile and import everything first
    ours, found = timed(importance.plackett_burman, X, y)
    rng, theirs = np.random.default_rng(0), 0.0
    for number in found.plans.sample(
        ROW_SETS, replace=True, weights="row_sets", random_state=0
    ).index:
        rows = found.plan(number).sample(frac=1, random_state=rng).drop_duplicates()
        seconds, _ = timed(with_libraries, rows.to_numpy(float), y[rows.index].to_numpy())
        theirs += seconds * found.n_row_sets / ROW_SETS
    print(
        f"Screening {found.n_row_sets:,} row sets: {ours:.3f} s with the search; libraries "
        f"{theirs:.0f} s (scaled from {ROW_SETS}) without it: {theirs / ours:,.0f}x (goal: 10x)"
    )


def predictions(model: Any, X: Any) -> None:
    for _ in range(X.shape[1] + 1):
        model.predict_proba(X)


def effects() -> None:
    rng = np.random.default_rng(0)
    x = rng.normal(size=(100_000, 20))
    y = x[:2000].sum(axis=1) + rng.logistic(size=2000) > 0
    for kind, X in {"array": x, "DataFrame": pd.DataFrame(x).add_prefix("x")}.items():
        network = MLPClassifier([16], max_iter=20, random_state=0)
        for model in LogisticRegression(), LinearDiscriminantAnalysis(), network:
            model.fit(X[:2000], y)
            calls = partial(importance.effects, model, X), partial(predictions, model, X)
            ours, own = np.min([[timed(call)[0] for call in calls] for _ in range(5)], axis=0)
            print(
                f"Effects, 100,000 x 20 {kind}, {type(model).__name__}: {ours:.3f} s, "
                f"{ours / own:.2f}x its 21 predictions (goal: at most 1.5x)"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    file = parser.parse_args().file
    with one_core(), warnings.catch_warnings(action="ignore"):  # the libraries', on eight rows
        screening(file)
        effects()


if __name__ == "__main__":
    main()
