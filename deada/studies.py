"""The whole study of Razmyan and Hosseinzadeh Lotfi (2012): labels, rule, and Sobol' indices."""

import os
import warnings
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from deada.checks import as_table
from deada.efficiency import Efficiency
from deada.estimators.labels import position, read_labels
from deada.estimators.two_stage import DEADA
from deada.groups import label_rows
from deada.models.errors import DataError, DataWarning, check_choice
from deada.sensitivity import Noise, NoVarianceError, SobolResult, sobol
from deada.sensitivity.noise import DEFAULT_COV
from deada.sensitivity.variance import check_run

SAMPLES = {"shared": 4096, "independent": 1024}


@dataclass(frozen=True, repr=False, eq=False)
class Study:
    """The result of `study`.

    `classifier` is fitted on whether each row is in G1, and `groups` names G1 and G2. `sobol` has
    a result for each kind of noise. `efficiency` is None when the user gave the groups.
    """

    title: str
    efficiency: Efficiency | None
    classifier: DEADA
    groups: tuple[str, str]
    sobol: dict[str, SobolResult]
    notes: list[str]
    options: dict[str, Any]

    def write(self, folder: str | os.PathLike[str]) -> Path:
        """Write report.html, results.json and the tables, and return the report's path.

        It replaces the files of an earlier study in `folder`, and never any others.
        """
        from deada.report.folder import write_study

        return write_study(self, Path(folder))

    def __repr__(self) -> str:
        from deada.report.findings import summary

        return summary(self)


def study(
    table: Any,
    inputs: Sequence[Hashable] | None = None,
    outputs: Sequence[Hashable] | None = None,
    *,
    group: Hashable | None = None,
    variables: Sequence[Hashable] | None = None,
    positive: Any = None,
    scale: str = "std",
    cov: Any = DEFAULT_COV,
    noise: str = "both",
    samples: int | None = None,
    seed: int = 0,
    solver: Any = "auto",
    effort: float = 1.0,
    n_jobs: int = -1,
    progress: bool | None = None,
    title: str = "DEA-DA study",
) -> Study:
    """Label the rows, fit DEA-DA, and find whose noise moves the overlap s*.

    Give `inputs` and `outputs` to label rows as efficient or not by additive DEA. Or give the
    column `group` that holds two labels, with the `variables` to use (by default the other
    columns) and the `positive` label that is G1. `noise` is "shared", "independent" or "both";
    `samples` is N, by default 4,096 for shared noise and 1,024 for independent noise.
    """
    check_choice("kind of noise", noise, ["both", *SAMPLES])
    noises = [Noise(cov, draws) for draws in SAMPLES if noise in ("both", draws)]
    check_run(2 if samples is None else samples, seed, n_jobs)
    if group is not None and inputs is not None:
        raise DataError("Name the inputs and the outputs, or the group column, but not both.")
    if group is None and positive is not None:
        raise DataError("The positive label goes with a group column.")
    X, y, efficiency, notes = label_rows(as_table(table), inputs, outputs, group, variables, solver)
    groups = "efficient", "inefficient"
    if efficiency is None:
        y, groups = _given_groups(X, y, positive)

    classifier = DEADA(scale=scale, solver=solver, effort=effort)
    results = {}
    with warnings.catch_warnings(action="ignore", category=DataWarning):  # they become notes
        notes += classifier.fit(X, y).notes_
        response = classifier.response(X, y) if classifier.stage1_.optimal else None
    if response is None:
        notes.append("There are no Sobol' indices: each of their solves would be unproven too.")
    else:
        for each in noises:
            n = samples or SAMPLES[each.draws]
            try:
                results[each.draws] = sobol(
                    response, each, n=n, seed=seed, n_jobs=n_jobs, progress=progress
                )
            except NoVarianceError as error:
                notes.append(f"{each.draws.capitalize()} noise gives no indices. {error}")
    options = {"scale": scale, "epsilon": classifier.epsilon, "cov": cov, "seed": seed}
    options |= {"solver": getattr(solver, "name", solver), "effort": effort}
    return Study(title, efficiency, classifier, groups, results, notes, options)


def _given_groups(
    table: pd.DataFrame, y: pd.Series, positive: Any
) -> tuple[pd.Series, tuple[str, str]]:
    """Whether each row is in G1, and names for G1 and G2."""
    group = y.name
    try:
        classes, label = read_labels(table, y)
    except DataError as error:
        raise DataError(f"Column {group!r}: {error}") from None
    high = 1 if positive is None else position(positive, classes)
    g1, g2 = classes[[high, 1 - high]].tolist()
    first, second = (each if isinstance(each, str) else f"{group} = {each}" for each in (g1, g2))
    return pd.Series(label == high, table.index), (first, second)
