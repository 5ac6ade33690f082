"""The command line. Each command imports what it needs, so that --help is quick."""

import csv
import json
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import deada
from deada.models.errors import DataError, SolveError

app = typer.Typer(
    help="Efficiency (DEA), a rule between the groups (DEA-DA), and what moves their overlap.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _option(help: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, metavar=metavar)


Id = Annotated[str | None, _option("The column that names the rows.", "--id", metavar="COL")]
Inputs = Annotated[str | None, _option("DEA inputs.", metavar="A,B")]
Outputs = Annotated[str | None, _option("DEA outputs.", metavar="C,D")]
Sheet = Annotated[str | None, _option("The sheet, if several hold tables.", metavar="NAME")]
Decimal = Annotated[str | None, _option("The decimal mark, if in doubt.", metavar=".|,")]
Solver = Annotated[str, _option("auto (the fastest exact route), highs, glpk, ...", metavar="NAME")]


@app.command()
def study(
    file: Annotated[
        Path | None, typer.Argument(help="CSV or Excel. Without it, 78 synthetic branches.")
    ] = None,
    id: Id = None,
    inputs: Inputs = None,
    outputs: Outputs = None,
    group: Annotated[
        str | None, _option("A column with two labels, in place of DEA.", metavar="COL")
    ] = None,
    variables: Annotated[
        str | None, _option("With --group; by default the other columns.", metavar="A,B")
    ] = None,
    positive: Annotated[
        str | None, _option("With --group, the label with high scores.", metavar="LABEL")
    ] = None,
    scale: Annotated[Literal["std", "none"], _option("Standardise the columns, or not.")] = "std",
    cov: Annotated[float, _option("The noise's coefficient of variation.")] = 0.05,
    noise: Annotated[
        Literal["both", "shared", "independent"], _option("One error per variable, or per value.")
    ] = "both",
    samples: Annotated[
        int | None, _option("By default 4096 for shared noise, 1024 for independent.", metavar="N")
    ] = None,
    seed: Annotated[int, _option("The seed of the noise.")] = 0,
    solver: Solver = "auto",
    effort: Annotated[float, _option("Bounds each search; 1 is about ten seconds.")] = 1.0,
    jobs: Annotated[int, _option("How many cores to use; -1 is all.", metavar="N")] = -1,
    sheet: Sheet = None,
    decimal: Decimal = None,
    out: Annotated[Path, _option("Where the results go.", metavar="DIR")] = Path("deada-study"),
) -> None:
    """Label the rows, fit DEA-DA, and find whose uncertainty moves the overlap."""
    from deada.report.folder import check_folder
    from deada.studies import check_roles

    roles = {"inputs": _names(inputs), "outputs": _names(outputs), "variables": _names(variables)}
    if file is None:
        table, title = deada.datasets.branches(), "DEA-DA study of 78 synthetic branches"
        if group is None:
            roles["inputs"] = roles["inputs"] or deada.datasets.INPUTS
            roles["outputs"] = roles["outputs"] or deada.datasets.OUTPUTS
    else:
        check_roles(group=group, positive=positive, **roles)
        named = [name for names in roles.values() for name in names or []]
        columns = named if group is None else [group, *named] if named else None
        table, title = _read(file, id, columns, sheet, decimal), f"DEA-DA study of {file.name}"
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


@app.command()
def dea(
    file: Annotated[Path, typer.Argument(help="CSV or Excel.")],
    inputs: Inputs,
    outputs: Outputs,
    id: Id = None,
    model: Annotated[Literal["additive"], _option("The DEA model.")] = "additive",
    rts: Annotated[Literal["vrs", "crs", "nirs", "ndrs"], _option("Returns to scale.")] = "vrs",
    weighting: Annotated[
        Literal["range", "mean", "std", "own", "none"], _option("What divides each slack.")
    ] = "range",
    solver: Solver = "auto",
    sheet: Sheet = None,
    decimal: Decimal = None,
    format: Annotated[Literal["table", "csv", "json"], _option("How to print.")] = "table",
) -> None:
    """Score each row's efficiency against all rows. A score of 0 is efficient."""
    from deada.report import formats

    x, y = _names(inputs) or [], _names(outputs) or []
    table = _read(file, id, x + y, sheet, decimal)
    result = deada.dea(table, x, y, model=model, rts=rts, weighting=weighting, solver=solver)
    if format == "json":
        print(json.dumps(formats.efficiency_record(result), indent=2))
    elif format == "csv":
        details = result.slacks.add_prefix("slack_"), result.targets.add_prefix("target_")
        print(formats.to_csv(result.summary().join(list(details))), end="")
    else:
        print(formats.to_text(result.summary().assign(score=result.score.map("{:.6f}".format))))
        print(f"\n{result.efficient.sum()} of {len(table)} units are efficient.")


def _names(listed: str | None) -> Any:
    """Names between commas. One that holds a comma goes in double quotes."""
    if listed is None:
        return None
    return [name.strip() for name in next(csv.reader([listed], skipinitialspace=True)) if name]


def _read(file: Path, id: str | None, columns: Any, sheet: str | None, decimal: str | None) -> Any:
    table = deada.read_table(file, id, columns=columns, sheet=sheet, decimal=decimal)
    return table if id is not None else table.set_axis(range(1, len(table) + 1))


def main(arguments: list[str] | None = None) -> int:
    """Run a command. The status is 2 for bad input and 1 for a solver's failure."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        return app(arguments or ["--help"], prog_name="deada", standalone_mode=False) or 0
    except typer.TyperException as error:
        status, message = 2, error.format_message()
    except (DataError, SolveError) as error:
        status, message = 2 if isinstance(error, DataError) else 1, str(error)
    print("deada:", " ".join(message.splitlines()), file=sys.stderr)
    return status
