"""Which variables mark the phases of the West German business cycle?

Reruns Enache, Weihs and Garczarek (directional derivatives, four phases) and Pumplün, Weihs and
Preusser 2004 (Plackett-Burman screening, two phases). Plots go to the current folder.

The 157 quarters, by Heilemann and Münch, are published as `B3` in the R package klaR. Save them
as CSV with the quarter first, then PHASEN (1 up, 2 upper turn, 3 down, 4 lower turn) and the 13
variables, and run `python examples/business_cycle.py FILE`.
"""

import argparse
from itertools import groupby

import pandas as pd

from deada.sensitivity import importance

PHASES = {1: "1 up", 2: "2 upper turn", 3: "3 down", 4: "4 lower turn"}


def is_down(phases: pd.Series) -> pd.Series:
    """The first half of a turning point, rounded down, joins the phase before it."""
    down = []
    for phase, quarters in groupby(phases):
        k = len(list(quarters))
        down += [int(phase in (3, 4))] * (k // 2) + [int(phase in (2, 3))] * (k - k // 2)
    return pd.Series(down, phases.index)


def beside_the_paper(X: pd.DataFrame, y: pd.Series, found: importance.Screening) -> pd.DataFrame:
    """The paper's row numbers are 3 off from klaR's, so its copy of the data may differ."""
    positive = found.shares["positive"]
    rows = {
        "8-run plans": (113, found.n_plans),
        "row sets": ("-", found.n_row_sets),
        "12-run plans": (0, importance.plackett_burman(X, y, runs=12).n_plans),
        "LSTKJW positive": ("84%", f"{positive['LSTKJW']:.0%}"),
        "DEFRATE positive": ("78%", f"{positive['DEFRATE']:.0%}"),
        "important": ("LSTKJW DEFRATE", " ".join(found.important)),
        "stump, whole table": ("IAU91JW", found.whole_table["stump"].idxmax()),
        "regression, whole table": (
            "LSTKJW IAU91JW DEFRATE ZINSK CP91JW BSP91JW",
            " ".join(importance.wilks(X, y).selected),
        ),
    }
    return pd.DataFrame(rows, ["paper", "these data"]).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    X = pd.read_csv(parser.parse_args().file, index_col=0)
    phases = X.pop("PHASEN")
    print(importance.wilks(X, phases), importance.orderings(X, phases), sep="\n\n")
    for model in "lda", "logit":
        for at in "mean", "border", "near-border":
            slopes = importance.directional(model, X, phases.map(PHASES), at, scale="none")
            print(f"\n{model}: {slopes}")
            if at == "border":
                slopes.plot().savefig(f"directions_{model}.png")

    y = is_down(phases)  # so a positive correlation points to a downswing
    found = importance.plackett_burman(X, y)
    print(f"\n{found}\n\n{beside_the_paper(X, y, found).to_string()}")
    for kind in "absolute", "relative", "correlation", "rows":
        found.plot(kind).savefig(f"screening_{kind}.png")


if __name__ == "__main__":
    main()
