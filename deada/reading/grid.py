"""A text file or a workbook as rows of cells."""

import csv
import io
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import chardet
from python_calamine import CalamineError, CalamineWorkbook

from deada.checks import find_name
from deada.models.errors import DataError

_WORKBOOKS = ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"
_ENCODINGS = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", *(f"cp{n}" for n in range(1250, 1257))
_SEPARATORS = "\t;|,"  # on a tie the comma loses, as it is also a decimal mark


class Grid(NamedTuple):
    """The rows that hold anything, by their number in the file. An empty cell is ""."""

    rows: dict[int, list[Any]]
    separator: str = ""


def read_grids(path: Path, sheet: str | None, encoding: str | None) -> dict[str, Grid]:
    """The one grid of a text file, or of the chosen sheet, or else one for each sheet."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise DataError(f"The file cannot be read: {error.strerror}.") from error
    if path.suffix.lower() in _WORKBOOKS:
        return _sheets(content, sheet)
    if sheet is not None:
        raise DataError("A text file has no sheets.")
    return {"": _text(content, encoding)}


def _sheets(content: bytes, sheet: str | None) -> dict[str, Grid]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = book.sheet_names
        if sheet is not None:
            names = [str(find_name(sheet, names, "sheet"))]
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(False)
            for name in names
        }
    except CalamineError as error:
        raise DataError(f"This is not a workbook that can be read ({error}).") from error
    return {name: Grid(_tidy(enumerate(rows, 1))) for name, rows in sheets.items()}


def _text(content: bytes, encoding: str | None) -> Grid:
    try:
        encoding = (
            encoding
            or chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)[
                "encoding"
            ]
        )
        text = content.decode(encoding or "utf-8")
    except (UnicodeError, LookupError) as error:
        raise DataError(
            f"This cannot be read as text ({error}). Save it as CSV or .xlsx."
        ) from error
    separator = max(_SEPARATORS, key=lambda each: _even_rows(text, each))
    reader = csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)
    try:
        return Grid(_tidy(enumerate(reader, 1)), separator)
    except csv.Error as error:
        raise DataError(f"Row {reader.line_num} cannot be read: {error}.") from error


def _even_rows(text: str, separator: str) -> int:
    """How many of the first lines this separator cuts into the same number of cells."""
    lines = [line[:100_000] for line in islice(io.StringIO(text, None), 200)]
    widths = Counter(len(next(csv.reader([line], delimiter=separator), [])) for line in lines)
    return max((count for width, count in widths.items() if width > 1), default=0)


def _tidy(rows: Any) -> dict[int, list[Any]]:
    stripped = (
        (number, [cell.strip() if isinstance(cell, str) else cell for cell in row])
        for number, row in rows
    )
    return {number: row for number, row in stripped if row.count("") < len(row)}
