"""The user's X, y and options as arrays and numbers, or an error that names the fault."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from deada.models.errors import DataError


def read_frame(X: Any) -> pd.DataFrame:
    """X as a DataFrame, which may share its memory."""
    try:
        table = pd.DataFrame(X, copy=False)
    except (TypeError, ValueError):
        table = pd.DataFrame()
    if table.empty or not (isinstance(X, dict) or np.ndim(X) == 2):
        raise DataError("X must be a table with at least one row and one column.")
    if len(twice := table.columns[table.columns.duplicated()]):
        raise DataError(f"Column {twice[0]!r} appears twice.")
    return table


def check_filled(table: pd.DataFrame, filled: np.ndarray) -> None:
    if not filled.all():
        row, column = np.argwhere(~filled)[0]
        raise DataError(
            f"Row '{table.index[row]}', column {table.columns[column]!r} holds "
            f"{table.iat[row, column]}. Give it a finite value or remove the row."
        )


def read_numbers(X: Any) -> pd.DataFrame:
    """X as a DataFrame of finite floats."""
    table = read_frame(X).infer_objects()
    for name, kind in table.dtypes.items():
        if kind.kind not in "biuf":
            raise DataError(
                f"Column {name!r} holds {kind} values, not numbers. "
                "Code it as 0/1 columns, or leave it out."
            )
    values = table.to_numpy(float, na_value=np.nan)
    check_filled(table, np.isfinite(values))
    return pd.DataFrame(values, table.index, table.columns)


def read_response(table: pd.DataFrame, y: Any) -> pd.Series:
    """One value of y for each row of the table."""
    if np.shape(y) != (len(table),):
        raise DataError(f"y must hold one value for each of the {len(table)} rows of X.")
    rows = y.index if isinstance(y, pd.Series) else table.index
    if not rows.equals(table.index) and rows.is_unique and set(rows) == set(table.index):
        raise DataError("X and y have the same rows in different orders. Use y.loc[X.index].")
    response = pd.Series(y).set_axis(table.index)
    if response.isna().any():
        raise DataError(f"Row '{response.isna().idxmax()}' has no value of y.")
    return response


def read_classes(table: pd.DataFrame, y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The classes in sorted order, and each row's position among them."""
    try:
        classes, group = np.unique(read_response(table, y).to_numpy(), return_inverse=True)
    except TypeError:
        raise DataError("The labels in y mix text and numbers.") from None
    if len(classes) < 2:
        raise DataError(f"Two or more classes are needed, but every label is '{classes[0]}'.")
    if len(classes) > max(len(group) / 2, 3):
        raise DataError(f"y has {len(classes)} values in {len(group)} rows: these are no classes.")
    return classes, group


def is_constant(x: np.ndarray) -> np.ndarray:
    """Which columns vary by round-off at most."""
    return np.ptp(x, axis=0) <= 1e-14 * np.abs(x).max(axis=0)


def standardize(x: np.ndarray) -> np.ndarray:
    """Columns of mean 0 and standard deviation 1; a constant one becomes 0."""
    centred = x - x[0]  # exact for values that differ little beside their size
    centred -= centred.mean(axis=0)
    return centred / np.where(is_constant(x), np.inf, centred.std(axis=0))


def check_count(what: str, value: Any, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise DataError(f"{what} must be a whole number, {least} or more, not {value!r}.")


def check_level(level: Any) -> None:
    if not isinstance(level, Real) or not 0 < float(level) <= 1:
        raise DataError(f"level must be above 0 and at most 1, not {level!r}.")
