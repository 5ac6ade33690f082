"""What deada's estimators share: reading X and y, and scikit-learn's conventions."""

import warnings
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from deada.checks import as_table
from deada.columns import Columns
from deada.models.errors import DataError, DataWarning, unknown
from deada.models.solving.outcome import check_positive


class Classifier(ClassifierMixin, BaseEstimator):
    """G1 is `classes_[1]`, and a positive decision function predicts it."""

    classes_: np.ndarray
    columns_: Columns

    def decision_function(self, X: Any) -> np.ndarray:
        """Signed distance from the deciding threshold, in scaled scores. G1 is above 0."""
        return self._decide(self._scaled(X))

    def predict(self, X: Any) -> np.ndarray:
        """The predicted label of each row."""
        in_g1 = self.decision_function(X) > 0
        return self.classes_[in_g1.astype(int)]

    def _decide(self, z: pd.DataFrame) -> np.ndarray:
        raise NotImplementedError

    def _remember(self, columns: Columns, classes: np.ndarray) -> None:
        self.columns_, self.classes_, self.n_features_in_ = columns, classes, len(columns.given)
        self.__dict__.pop("feature_names_in_", None)
        if all(isinstance(name, str) for name in columns.given):
            self.feature_names_in_ = np.array(columns.given, object)

    def _scaled(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        table, given = as_table(X), self.columns_.given
        if not isinstance(X, pd.DataFrame | dict) or given == list(range(len(given))):
            if table.shape[1] != len(given):
                raise DataError(
                    f"X has {table.shape[1]} features, but {type(self).__name__} is expecting "
                    f"{len(given)} features as input."
                )
            if set(table.columns) != set(given) or not isinstance(X, pd.DataFrame):
                table = table.set_axis(given, axis=1)
        return self.columns_.standardize(self.columns_.encode(table))


def read_labels(table: pd.DataFrame, y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The two classes in sorted order, and whether each row is in the second."""
    if isinstance(y, pd.Series) and _same_rows_in_another_order(y.index, table.index):
        raise DataError("X and y have the same rows in different orders. Use y.loc[X.index].")
    labels = np.asarray(y)
    if labels.shape != (len(table),):
        raise DataError(f"y must hold one label for each of the {len(table)} rows of X.")
    if (missing := pd.isna(labels)).any():
        raise DataError(f"Row '{table.index[missing.argmax()]}' has no group label.")
    classes, group = np.unique(labels, return_inverse=True)
    if len(classes) != 2:
        listed = ", ".join(f"'{label}'" for label in classes[:6]) + ", ..." * (len(classes) > 6)
        raise DataError(f"Two groups are needed, but the labels form {len(classes)}: {listed}.")
    return classes, group == 1


def _same_rows_in_another_order(first: pd.Index, second: pd.Index) -> bool:
    return not first.equals(second) and first.is_unique and set(first) == set(second)


def error_costs(class_weight: Any, classes: np.ndarray, in_g1: np.ndarray) -> tuple[float, float]:
    """The cost of misclassifying a row of G1, and one of G2."""
    if class_weight is None:
        costs: Any = 1, 1
    elif isinstance(class_weight, Real):
        costs = 1, class_weight
    elif isinstance(class_weight, Mapping):
        for label in class_weight:
            if label not in classes.tolist():
                raise unknown("group", label, classes.tolist())
        costs = [class_weight.get(label, 1) for label in classes[::-1].tolist()]
    elif class_weight == "balanced":
        costs = 0.5 / in_g1.mean(), 0.5 / (~in_g1).mean()
    else:
        raise DataError("class_weight must be a number, a dict from label to cost, or 'balanced'.")
    for cost in costs:
        check_positive("class_weight", cost)
    return float(costs[0]), float(costs[1])


def cautions(columns: Columns, n_rows: int) -> list[str]:
    """What the user should know about a rule on these columns."""
    notes = [f"Column {name!r} is set aside: {why}." for name, why in columns.aside.items()]
    if n_rows <= len(columns.used) + 1:
        notes.append(
            f"With {n_rows} rows and {len(columns.used)} variables, any labels can be separated, "
            "so a perfect rule means nothing."
        )
    return notes


def warn(notes: list[str]) -> None:
    for note in notes:
        warnings.warn(note, DataWarning, stacklevel=3)
