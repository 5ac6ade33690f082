"""Results as plain text, CSV and JSON."""

from typing import Any

import pandas as pd

from deada.efficiency import Efficiency


def efficiency_record(efficiency: Efficiency) -> dict[str, Any]:
    """An infeasible unit has a null score, and is left out of the tables."""
    solved = efficiency.status == "optimal"
    tables = {name: getattr(efficiency, name)[solved] for name in ("slacks", "targets", "weights")}
    units = list(map(str, solved.index))
    return {
        "model": efficiency.description,
        "efficient": ids(efficiency.efficient),
        "infeasible": ids(~solved),
        "score": dict.fromkeys(units) | named(efficiency.score[solved]),
        **{
            name: {str(unit): named(row) for unit, row in table.iterrows()}
            for name, table in tables.items()
        },
        "intercept": named(efficiency.intercept[solved]),
        "peers": {
            unit: {str(peer): share for peer, share in mix}
            for unit, mix in zip(units, efficiency.peer_lists(), strict=True)
        },
    }


def ids(chosen: pd.Series) -> list[str]:
    return [str(name) for name in chosen.index[chosen]]


def named(values: pd.Series) -> dict[str, float]:
    return {str(name): float(value) for name, value in values.items()}


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which text that a spreadsheet would run as a formula starts with an apostrophe."""

    def inert(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell

    safe = table.map(inert).rename(index=inert, columns=inert)
    return str(safe.to_csv(index_label=inert(table.index.name or "unit"), lineterminator="\n"))


def to_text(table: pd.DataFrame) -> str:
    """Aligned columns for a terminal: floats to three decimals, and never a line broken."""
    columns = [[str(table.index.name or ""), *map(str, table.index)]]
    for name, column in table.items():
        cells = column.map("{:z.3f}".format if column.dtype.kind == "f" else str)
        cells = cells.where(column.notna(), "")
        width = max(len(str(name)), *map(len, cells)) if column.dtype.kind in "fi" else 0
        columns.append([cell.rjust(width) for cell in [str(name), *cells]])
    widths = [max(map(len, column)) for column in columns]
    rows = ("  ".join(map(str.ljust, row, widths)) for row in zip(*columns, strict=True))
    return "\n".join(row.rstrip() for row in rows)
