"""Checks on the user's tables and files, with errors that name the place."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from deada.models.errors import DataError, unknown

_PERSIAN = str.maketrans("يك", "یک")  # Arabic and Persian keyboards type these letters differently


class _NotACell(DataError, TypeError):
    """scikit-learn expects a TypeError here."""


def as_table(data: Any) -> pd.DataFrame:
    """A DataFrame with at least one row and one column, and no repeated column."""
    if hasattr(data, "tocsr"):
        raise DataError("A sparse matrix is not supported. Pass a dense table.")
    if not isinstance(data, pd.DataFrame):
        try:
            cells = data if isinstance(data, dict | list) else np.asarray(data)
            data = pd.DataFrame(cells) if isinstance(cells, dict) or np.ndim(cells) == 2 else None
        except ValueError:
            data = None
        if data is None:
            raise DataError("Expected a table with rows and columns. Reshape your data into one.")
    if data.empty:
        lack = "sample" if len(data) == 0 else "feature"
        raise DataError(
            f"Empty table: 0 {lack}(s) (shape={data.shape}) while a minimum of 1 is required."
        )
    if data.columns.nlevels > 1:
        data = data.set_axis(unit_names(data.columns), axis=1)
    if data.columns.has_duplicates:
        raise DataError(f"Column {data.columns[data.columns.duplicated()][0]!r} appears twice.")
    return data


def unit_name(id: Any) -> str:
    """An id as text. One that spans columns is joined by slashes."""
    return " / ".join(map(str, id)) if isinstance(id, tuple) else str(id)


def unit_names(index: pd.Index) -> pd.Index:
    """The index with one level."""
    if index.nlevels == 1:
        return index
    return pd.Index(map(unit_name, index), name=unit_name(tuple(index.names)))


def fold(name: object) -> str:
    """A name without its letter case and stray spaces."""
    return " ".join(str(name).split()).casefold().translate(_PERSIAN)


def _words(name: object) -> str:
    return fold(str(name).replace("_", " "))


def find_name(name: Hashable, known: Iterable[Hashable], what: str = "column") -> Hashable:
    """`name` as `known` spells it; case, spaces and underscores matter only if they must."""
    known = list(known)
    if name in known:
        return name
    alike = [each for each in known if _words(each) == _words(name)]
    if len(alike) != 1:
        raise unknown(what, name, known)
    return alike[0]


def find_columns(table: pd.DataFrame, names: Any, role: str) -> list[Hashable]:
    """The table's columns for one name or a list of them."""
    names = [] if names is None else [names] if isinstance(names, str) else list(names)
    if not names:
        raise DataError(f"Name at least one {role} column.")
    found = [find_name(name, table.columns) for name in names]
    if twice := [name for k, name in enumerate(found) if name in found[:k]]:
        raise DataError(f"Column {twice[0]!r} is named twice as {role}.")
    return found


def numbers(table: pd.DataFrame) -> pd.DataFrame:
    """The table as finite floats."""
    for name, kind in table.dtypes.items():
        if kind.kind == "c":
            raise DataError(f"Complex data not supported, as in column {name!r}.")
        if kind.kind in "mM":
            raise DataError(f"Column {name!r} holds {kind} values, not real numbers.")
    try:
        values = table.to_numpy(float)
    except (TypeError, ValueError):
        values = table.apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=np.nan)
    if not np.isfinite(values).all():
        raise bad_cell(table, *np.argwhere(~np.isfinite(values))[0])
    return pd.DataFrame(values, table.index, table.columns)


def bad_cell(table: pd.DataFrame, row: int, column: int) -> DataError:
    cell = table.iat[row, column]
    if not pd.api.types.is_scalar(cell):
        return _NotACell(
            f"Row '{unit_name(table.index[row])}', column {table.columns[column]!r} holds a "
            f"{type(cell).__name__}, but each argument must be a string or a number."
        )
    fault = "is empty (NaN)" if pd.isna(cell) else f"holds '{cell}', which is not a finite number"
    return DataError(
        f"Row '{unit_name(table.index[row])}', column {table.columns[column]!r} {fault}. "
        "Give it a value or remove the row."
    )


@contextmanager
def file_errors(failure: str) -> Iterator[None]:
    """Turn the system's refusal into a `DataError`: the `failure`, and then the reason."""
    try:
        yield
    except OSError as error:
        raise DataError(f"{failure}: {error.strerror}.") from error
