"""`deada study`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

import deada
from deada.cli.options import (
    Decimal,
    Effort,
    Encoding,
    Group,
    Id,
    Inputs,
    Jobs,
    Outputs,
    Scale,
    Seed,
    Sheet,
    Solver,
    Variables,
    columns_for,
    names,
    option,
    read,
)


def study(
    file: Annotated[
        Path | None, typer.Argument(help="CSV or Excel. Without it, 78 synthetic branches.")
    ] = None,
    id: Id = None,
    inputs: Inputs = None,
    outputs: Outputs = None,
    group: Group = None,
    variables: Variables = None,
    positive: Annotated[
        str | None, option("With --group, the label with high scores.", metavar="LABEL")
    ] = None,
    scale: Scale = "std",
    cov: Annotated[float, option("The noise's coefficient of variation.")] = 0.05,
    noise: Annotated[
        Literal["both", "shared", "independent"], option("One error per variable, or per value.")
    ] = "both",
    samples: Annotated[
        int | None, option("By default 4096 for shared noise, 1024 for independent.", metavar="N")
    ] = None,
    seed: Seed = 0,
    solver: Solver = "auto",
    effort: Effort = 1.0,
    jobs: Jobs = -1,
    sheet: Sheet = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    out: Annotated[Path, option("Where the results go.", metavar="DIR")] = Path("deada-study"),
) -> None:
    """Label the rows, fit DEA-DA, and find whose uncertainty moves the overlap."""
    from deada.report.folder import check_folder

    roles = {"inputs": names(inputs), "outputs": names(outputs), "variables": names(variables)}
    if file is None:
        table, title = deada.datasets.branches(), "DEA-DA study of 78 synthetic branches"
        if group is None:
            roles["inputs"] = roles["inputs"] or deada.datasets.INPUTS
            roles["outputs"] = roles["outputs"] or deada.datasets.OUTPUTS
    else:
        columns = columns_for(inputs, outputs, group, variables)
        table, title = (
            read(file, id, columns, sheet, decimal, encoding),
            f"DEA-DA study of {file.name}",
        )
    check_folder(out)
    result = deada.study(
        table,
        **roles,
        group=group,
        positive=positive,
        scale=scale,
        cov=cov,
        noise=noise,
        samples=samples,
        seed=seed,
        solver=solver,
        effort=effort,
        n_jobs=jobs,
        progress=True,
        title=title,
    )
    print(f"{result}\n\nReport: {result.write(out)}")
