"""The whole study of Razmyan and Hosseinzadeh Lotfi (2012): labels, rule, and Sobol' indices."""

import os
import warnings
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from deada.checks import as_table, find_columns, find_name
from deada.classifier import read_labels
from deada.columns import is_categorical
from deada.efficiency import Efficiency, dea
from deada.models.errors import DataError, DataWarning, check_choice
from deada.sensitivity import Noise, NoVarianceError, SobolResult, sobol
from deada.sensitivity.noise import DEFAULT_COV
from deada.sensitivity.variance import check_run
from deada.two_stage import DEADA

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
    check_roles(inputs, outputs, group, variables, positive)
    table, efficiency = as_table(table), None
    notes: list[str] = []
    if group is None:
        efficiency = dea(table, inputs or [], outputs or [], solver=solver)
        X, y = table[efficiency.inputs + efficiency.outputs], efficiency.efficient
        groups = "efficient", "inefficient"
        if y.all():
            raise DataError(
                f"All {len(y)} units are efficient, so there are no two groups to tell apart. "
                "Use more units, or fewer inputs and outputs."
            )
    else:
        group = find_name(group, table.columns)
        y, groups = _given_groups(table, group, positive)
        X, notes = _variables(table, group, variables)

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


def check_roles(inputs: Any, outputs: Any, group: Any, variables: Any, positive: Any) -> None:
    """The groups come from DEA or from a column, and never from both."""
    if group is None and (inputs is None or outputs is None):
        raise DataError("Name the inputs and the outputs, or else the group column.")
    if group is None and (variables is not None or positive is not None):
        raise DataError("The variables and the positive label go with a group column.")
    if group is not None and (inputs is not None or outputs is not None):
        raise DataError("Name the inputs and the outputs, or the group column, but not both.")


def _given_groups(
    table: pd.DataFrame, group: Hashable, positive: Any
) -> tuple[pd.Series, tuple[str, str]]:
    try:
        classes, in_g1 = read_labels(table, table[group])
    except DataError as error:
        raise DataError(f"Column {group!r}: {error}") from None
    g2, g1 = classes.tolist()
    if positive is not None and find_name(positive, [g2, g1], "group") == g2:
        g1, g2, in_g1 = g2, g1, ~in_g1
    first, second = (each if isinstance(each, str) else f"{group} = {each}" for each in (g1, g2))
    return pd.Series(in_g1, table.index), (first, second)


def _variables(
    table: pd.DataFrame, group: Hashable, variables: Any
) -> tuple[pd.DataFrame, list[str]]:
    """The named columns, or else all that describe the rows rather than name or number them."""
    if variables is not None:
        names = find_columns(table, variables, "variable")
        if group in names:
            raise DataError(f"Column {group!r} is both the group and a variable.")
        return table[names], []
    others = table.drop(columns=[group])
    names = [name for name, column in others.items() if _identifies(column)]
    notes = [f"Column {name!r} is left out: it only names or numbers the rows." for name in names]
    return others.drop(columns=names), notes


def _identifies(column: pd.Series) -> bool:
    if is_categorical(column):
        return bool(column.nunique() > max(0.9 * len(column), 3) or column.isna().all())
    if column.dtype.kind not in "iuf" or len(column) < 10:
        return False
    return bool(column.min() in (0, 1) and (np.diff(np.sort(column)) == 1).all())
