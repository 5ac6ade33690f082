"""The counting search beside HiGHS on the same MIP, both from a compiled model, on one core.

Run `python benchmarks/fewest_errors.py` on an idle Linux machine, with DEADA_DATA set to include
the published tables (docs/testing.md). HiGHS gets 20 s a case, to end within three minutes; where
it stops unproven, the ratio is a lower limit. Neither side breaks ties.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import discriminant, one_core, timed

import deada
from deada import models
from deada.models.solving.counting.route import solve_count
from deada.models.solving.highs import Highs
from deada.models.solving.outcome import Limits
from deada.models.solving.program import compile_model

SECONDS = 20.0
PUBLISHED = "b3_business_cycles", "eba_banks_2023q3", "us_banks_2000_2007", "french_firms"


def seeded(n: int, m: int, shift: float, seed: int) -> Any:
    rng = np.random.default_rng(seed)
    y = rng.random(n) < 0.45
    X = pd.DataFrame(rng.normal(size=(n, m)) + y[:, None] * shift / m**0.5)
    return discriminant(X, y, models.Misclassified(), models.L1Ball())


def stage_2() -> Iterator[tuple[str, Any]]:
    """The rows in each published table's overlap, standardised again."""
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    import real

    for name in PUBLISHED:
        if (real.FOLDER / f"{name}.csv").exists():
            X, y = real.groups(name)
            inside = (deada.DEADA().fit(X, y).zone_ == "overlap").to_numpy()
            model = discriminant(X[inside], y[inside], models.Misclassified(), models.L1Ball())
            yield name, model


def measure(model: Any, effort: float) -> dict[str, Any]:
    compiled = compile_model(model)
    ours, answer = timed(solve_count, [model.rule.counting], compiled, Limits(effort))
    highs = Highs(compiled.program, Limits(effort=1e6, time_limit=SECONDS))
    theirs, other = timed(highs.solve, compiled.program.nominal)
    found, rival = answer.outcome, other.outcome
    assert found.bound <= rival.objective + 1e-6 and rival.bound <= found.objective + 1e-6
    return {
        "shape": "{} x {}".format(*model.rule.table.shape),
        **{"errors": found.objective, "bound": found.bound, "s": ours},
        **{"HiGHS errors": rival.objective, "HiGHS bound": rival.bound, "HiGHS s": theirs},
        "ratio": theirs / ours if found.optimal else np.nan,
    }


def main() -> None:
    models.solve(seeded(30, 2, 1, 0))  # compile first
    cases = dict(stage_2())
    for seed, shape in enumerate([(60, 5, 1.5), (80, 10, 1.5), (100, 8, 2.2)], 11):
        cases[f"seed {seed}"] = seeded(*shape, seed)
    with one_core():
        rows = {name: measure(model, 1.0) for name, model in cases.items()}
        for n in (300, 2000):  # beyond proof, in a tenth of HiGHS's time
            rows[f"{n} rows"] = measure(seeded(n, 10, 1.5, n), SECONDS / 100)
    table = pd.DataFrame(rows).T.infer_objects()
    print(table.round(3).to_string())
    print(f"HiGHS was limited to {SECONDS:.0f} s a case.")
    both = table["ratio"][table["HiGHS errors"] == table["HiGHS bound"]]
    print(f"Geometric mean where both proved the optimum: {np.exp(np.log(both).mean()):.0f}x")


if __name__ == "__main__":
    main()
