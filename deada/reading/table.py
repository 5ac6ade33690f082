"""Finds the table in a file, and refuses what it would have to guess."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median_high
from typing import Any

import numpy as np
import pandas as pd

from deada.checks import find_name, fold
from deada.models.errors import DataError, check_choice
from deada.reading.cells import MARKS, Readings, labels, number, text
from deada.reading.grid import Grid, read_grids

_TOTALS = {"total", "totals", "grand total", "sum", "average", "mean"}


def read_table(
    path: str | os.PathLike[str],
    id: str | None = None,
    *,
    columns: Sequence[str] | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV or Excel file. The column `id` becomes the index.

    `columns` reads only those, so faults in the others do not matter. `sheet`, `decimal` ("." or
    ",") and `encoding` settle what the file leaves open. No row is dropped: a gap or a word among
    numbers, a repeated id or a row of totals raises `DataError`, with its place.
    """
    try:
        if decimal is not None:
            check_choice("decimal mark", decimal, MARKS)
        grid = _choose(read_grids(Path(path), sheet, encoding), id)
        cells, lines = _columns(grid, id)
        id = None if id is None else str(find_name(id, cells))
        names = cells if columns is None else [str(find_name(name, cells)) for name in columns]
        index = pd.RangeIndex(len(lines)) if id is None else _ids(id, cells[id], lines)
        readings = {name: Readings(cells[name]) for name in names if name != id}
        places = [f"Row {line}" for line in lines]
        if id is not None:
            places = [f"{place} ('{name}')" for place, name in zip(places, index, strict=True)]
        usual = decimal or _usual_mark(readings, grid.separator)
        typed = {
            name: _typed(name, column, places, decimal, usual) for name, column in readings.items()
        }
        table = pd.DataFrame(typed, index)
        _refuse_totals(table, next(iter(cells.values())) if id is None else cells[id], places)
    except DataError as error:
        raise DataError(f"{path}: {error}") from None
    return table


def _choose(grids: dict[str, Grid], id: str | None) -> Grid:
    """The only sheet that holds a table."""
    tables = {name: grid for name, grid in grids.items() if grid.rows}
    if not tables:
        raise DataError("The file is empty.")
    for test in (_has_numbers, lambda grid: _rows_naming(grid, id)):
        tables = {name: grid for name, grid in tables.items() if test(grid)} or tables
    if len(tables) > 1:
        raise DataError(
            f"Several sheets hold tables ({', '.join(tables)}). Choose one with --sheet."
        )
    return next(iter(tables.values()))


def _has_numbers(grid: Grid) -> bool:
    return sum(any(number(cell, ".") is not None for cell in row) for row in grid.rows.values()) > 1


def _rows_naming(grid: Grid, id: str | None) -> list[int]:
    top = [] if id is None else list(grid.rows.items())[:50]
    return [line for line, row in top if fold(id) in map(fold, row)]


def _columns(grid: Grid, id: str | None) -> tuple[dict[str, list[Any]], list[int]]:
    """The cells under each heading, and the rows' numbers in the file."""
    filled = {line: len(row) - row.count("") for line, row in grid.rows.items()}
    typical = median_high(filled.values())
    wide = [line for line, count in filled.items() if 2 * count > typical]
    first = next((line for line in _rows_naming(grid, id) if line in wide), wide[0])
    header = [" ".join(text(cell).split()) for cell in grid.rows[first]]
    body = {line: row for line, row in grid.rows.items() if line > first}
    if all(number(name, ".") is not None for name in header if name):
        raise DataError(f"Row {first} holds only numbers. Add a row of column names above it.")
    if not body:
        raise DataError(f"There are no rows under the column names in row {first}.")

    width = max(k for k, name in enumerate(header) if name) + 1
    for line, row in body.items():
        if len(row) < width or any(cell != "" for cell in row[width:]):
            raise DataError(
                f"Row {line} has {len(row)} cells, but row {first} names {width} columns. "
                "Check its separators and quotes, or delete it."
            )
    columns: dict[str, list[Any]] = {}
    for k, name in enumerate(header[:width]):
        cells = [row[k] for row in body.values()]
        if name in columns:
            raise DataError(f"Row {first} names the column {name!r} twice. Rename one.")
        if name or cells.count("") < len(cells):
            columns[name or f"column {k + 1}"] = cells
    return columns, list(body)


def _ids(name: str, cells: list[Any], lines: list[int]) -> pd.Index:
    seen: dict[str, int] = {}
    for line, id in zip(lines, map(text, cells), strict=True):
        if not id:
            raise DataError(
                f"Row {line}, column {name!r} is empty. Give it an id, or delete the row."
            )
        if id in seen:
            raise DataError(
                f"Rows {seen[id]} and {line} have the same id {id!r} in column {name!r}. "
                "Give each row its own."
            )
        seen[id] = line
    whole = all(id.isdecimal() and len(id) < 16 and str(int(id)) == id for id in seen)
    return pd.Index([int(id) if whole else id for id in seen], name=name)


def _usual_mark(readings: dict[str, Readings], separator: str) -> str | None:
    """The decimal mark that the file's numbers agree on. Commas between cells imply points."""
    votes = sum((column.votes for column in readings.values() if column.is_numeric), Counter[str]())
    if votes:
        return next(iter(votes)) if len(votes) == 1 else None
    doubtful = (column.cells[k] for column in readings.values() for k in column.ambiguous)
    return "." if separator == "," and not any("," in cell for cell in doubtful) else None


def _typed(
    name: str, column: Readings, places: list[str], decimal: str | None, usual: str | None
) -> Any:
    if not column.is_numeric:
        return labels(column.cells)
    mark = decimal or (column.votes.most_common(1)[0][0] if column.votes else usual)
    if mark is None and column.ambiguous:
        k = column.ambiguous[0]
        point, comma = (column.values[each][k] for each in MARKS)
        raise DataError(
            f"{places[k]}, column {name!r} holds {column.cells[k]!r}, which could be {point:g} or "
            f"{comma:g}. Give the decimal mark with --decimal (decimal= in Python)."
        )
    values = column.values[mark or "."]
    if None in values:
        k = values.index(None)
        cell = column.cells[k]
        fault = "is empty" if cell == "" else f"holds '{cell}', which is not a number like the rest"
        raise DataError(
            f"{places[k]}, column {name!r} {fault}. Enter a number, delete the row, or leave the "
            "column out."
        )
    array = np.array(values, float)
    is_whole = (array == array.round()).all() and np.abs(array).max() < 2**53
    return array.astype(np.int64) if is_whole else array


def _refuse_totals(table: pd.DataFrame, names: list[Any], places: list[str]) -> None:
    """A row of totals would be taken for the largest unit, and change every score."""
    x = table.select_dtypes("number").to_numpy(float)
    sums = np.isclose(2 * x, x.sum(axis=0), rtol=1e-4, atol=0) & (np.count_nonzero(x, axis=0) > 3)
    suspect = sums.all(axis=1) & (x.shape[1] > 2)
    for k, name in enumerate(names):
        if fold(name).rstrip(":") in _TOTALS and (k == len(names) - 1 or sums[k].any()):
            suspect[k] = True
    if suspect.any():
        raise DataError(f"{places[suspect.argmax()]} sums up the other rows. Delete it.")
