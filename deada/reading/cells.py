"""Cells as numbers or as labels, whatever marks they were written with."""

import math
import re
import unicodedata
from collections import Counter
from typing import Any

from deada.checks import fold

MARKS = ".", ","
_SYMBOLS = str.maketrans(
    {"−": "-", "–": "-", "٫": ".", "٬": " ", "\u00a0": " ", "\u202f": " ", "\u2009": " ", "’": "'"}
    | dict(zip("．，－＋％（）٪", ".,-+%()%", strict=True))
    | dict.fromkeys("$€£¥₹₺₽﷼\u200e\u200f\u061c")
)
_PLAIN = re.compile(r"-?[0-9]{1,99}(\.(?:[0-9]{1,2}|[0-9]{4,}))?")  # and cannot be thousands
_MISSING = re.compile(r"\?+|n/a|n\.a\.?|#n/a|#name\?|#(?:div/0|value|ref|num|null)!", re.IGNORECASE)
_NUMBER = {
    mark: re.compile(
        rf"([+-]?) ?(\d*|[^\D0]\d{{0,2}}(?:[{group} ']\d{{2,3}})*[{group} ']\d{{3}})"
        rf"(?:[{mark}](\d*))?([eE][+-]?\d+)? ?(%?)"
    )
    for mark, group in (MARKS, MARKS[::-1])
}


def number(cell: Any, mark: str) -> float | None:
    """The cell's value if `mark` is the decimal mark, or None if it is then no number."""
    if not isinstance(cell, str):
        return float(cell) if type(cell) in (int, float) and math.isfinite(cell) else None
    if plain := _PLAIN.fullmatch(cell):
        return float(cell) if mark == "." or plain[1] is None else None
    text = cell.translate(_SYMBOLS).strip()
    if text[:1] == "(" and text[-1:] == ")":
        text = "-" + text[1:-1].strip()
    elif text[-1:] == "-":
        text = "-" + text[:-1].strip()
    match = _NUMBER[mark].fullmatch(text)
    if match is None or not (match[2] or match[3]):
        return None
    sign, whole, fraction, exponent, percent = match.groups("")
    value = float(f"{sign}{''.join(filter(str.isdigit, whole))}.{fraction}{exponent}")
    return (value / 100 if percent else value) if math.isfinite(value) else None


def text(cell: Any) -> str:
    """A cell as a name. A workbook holds the id 12 as 12.0."""
    whole = isinstance(cell, float) and cell.is_integer()
    return unicodedata.normalize("NFC", " ".join(str(int(cell) if whole else cell).split()))


def is_missing(cell: Any) -> bool:
    """Whether the cell says that its value is unknown, or holds a spreadsheet's error."""
    return isinstance(cell, str) and _MISSING.fullmatch(cell) is not None


def labels(cells: list[Any]) -> list[Any]:
    """Text, with spellings that differ only in case or spaces made the commonest one."""
    if all(isinstance(cell, bool) for cell in cells):
        return cells
    counts = Counter(map(text, cells))
    usual = {fold(word): word for word in sorted(counts, key=lambda word: (counts[word], word))}
    return [usual[fold(text(cell))] or None for cell in cells]


class Readings:
    """A column's values under each decimal mark."""

    def __init__(self, cells: list[Any]) -> None:
        self.cells = cells
        self.values = {mark: [number(cell, mark) for cell in cells] for mark in MARKS}
        pairs = list(zip(*self.values.values(), strict=True))
        filled = len(cells) - cells.count("") - cells.count("-")
        self.is_numeric = 2 * sum(pair != (None, None) for pair in pairs) >= filled > 0
        # A cell that is a number under one mark alone speaks for that mark.
        self.votes = Counter(MARKS[a is None] for a, b in pairs if (a is None) != (b is None))
        self.ambiguous = [k for k, (a, b) in enumerate(pairs) if a != b and None not in (a, b)]
