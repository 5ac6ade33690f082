"""The user's group labels, and the cost of an error in each group."""

import warnings
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import DataConversionWarning

from deada.checks import find_name
from deada.models.errors import DataError
from deada.models.solving.outcome import check_positive


def read_labels(table: pd.DataFrame, y: Any, most: float = 2) -> tuple[np.ndarray, np.ndarray]:
    """The classes in sorted order, from 2 to `most` of them, and each row's position among them."""
    if y is None:
        raise DataError("Fitting requires y to be passed, but the target y is None.")
    if isinstance(y, pd.Series) and _same_rows_in_another_order(y.index, table.index):
        raise DataError("X and y have the same rows in different orders. Use y.loc[X.index].")
    # A list may mix types or hold tuples, which NumPy would turn into text or into columns.
    is_flat_list = isinstance(y, list | tuple) and not any(isinstance(each, list) for each in y)
    labels = np.asarray(pd.Series(y) if is_flat_list else y)
    if labels.shape == (len(table), 1):
        message = "A column-vector y was passed when a 1d array was expected."
        warnings.warn(message, DataConversionWarning, stacklevel=2)
        labels = labels[:, 0]
    if labels.shape != (len(table),):
        raise DataError(f"y must hold one label for each of the {len(table)} rows of X.")
    missing = ~np.isfinite(labels) if labels.dtype.kind == "f" else pd.isna(labels)
    if missing.any():
        raise DataError(f"Row '{table.index[missing.argmax()]}' has no group label (NaN or inf).")
    try:
        classes, label = np.unique(labels, return_inverse=True)
    except TypeError:
        label, classes = pd.factorize(labels)
        order = np.argsort([str(each) for each in classes], kind="stable")
        classes, label = classes[order], np.argsort(order)[label]

    if len(classes) == 1:
        raise DataError(f"Two groups are needed, but all rows are in one class, '{classes[0]}'.")
    if len(classes) > 2 and labels.dtype.kind == "f" and (classes % 1).any():
        raise DataError("Unknown label type: the labels are continuous numbers, not groups.")
    if len(classes) > most:
        listed = ", ".join(f"'{each}'" for each in classes[:6]) + ", ..." * (len(classes) > 6)
        raise DataError(
            f"Two groups are needed, but the labels form {len(classes)}: {listed}. "
            "Only binary classification is supported here; min-errors takes more groups."
        )
    return classes, label


def _same_rows_in_another_order(first: pd.Index, second: pd.Index) -> bool:
    return not first.equals(second) and first.is_unique and set(first) == set(second)


def position(name: Any, classes: np.ndarray) -> int:
    """Where a label stands among the classes. From the command line it comes as text."""
    known = classes.tolist()
    return known.index(find_name(name, known, "group"))


def error_costs(class_weight: Any, classes: np.ndarray, label: np.ndarray) -> np.ndarray:
    """The cost of misclassifying a row of each class."""
    costs: list[Any] = [1] * len(classes)
    if isinstance(class_weight, Real) and len(classes) == 2:
        costs[0] = class_weight
    elif isinstance(class_weight, Mapping):
        for name, cost in class_weight.items():
            costs[position(name, classes)] = cost
    elif class_weight == "balanced":
        costs = list(len(label) / (len(classes) * np.bincount(label)))
    elif class_weight is not None:
        raise DataError(
            "class_weight must be a dict from label to cost, 'balanced', or a number for G2."
        )
    for cost in costs:
        check_positive("class_weight", cost)
    return np.array(costs, float)
