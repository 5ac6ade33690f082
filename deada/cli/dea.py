"""`deada dea`"""

import json
from typing import Annotated, Literal

import deada
from deada.cli.options import (
    Decimal,
    Encoding,
    File,
    Format,
    Id,
    Inputs,
    Outputs,
    Sheet,
    Solver,
    names,
    option,
    read,
)


def dea(
    file: File,
    inputs: Inputs,
    outputs: Outputs,
    id: Id = None,
    model: Annotated[Literal["additive"], option("The DEA model.")] = "additive",
    rts: Annotated[Literal["vrs", "crs", "nirs", "ndrs"], option("Returns to scale.")] = "vrs",
    weighting: Annotated[
        Literal["range", "mean", "std", "own", "none"], option("What divides each slack.")
    ] = "range",
    solver: Solver = "auto",
    sheet: Sheet = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    format: Format = "table",
) -> None:
    """Score each row's efficiency against all rows. A score of 0 is efficient."""
    from deada.report import formats

    x, y = names(inputs) or [], names(outputs) or []
    table = read(file, id, x + y, sheet, decimal, encoding)
    result = deada.dea(table, x, y, model=model, rts=rts, weighting=weighting, solver=solver)
    if format == "json":
        print(json.dumps(formats.efficiency_record(result), indent=2))
    elif format == "csv":
        details = result.slacks.add_prefix("slack_"), result.targets.add_prefix("target_")
        print(formats.to_csv(result.summary().join(list(details))), end="")
    else:
        print(formats.to_text(result.summary().assign(score=result.score.map("{:.6f}".format))))
        print(f"\n{result.efficient.sum()} of {len(table)} units are efficient.")
