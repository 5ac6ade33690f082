"""Stage 1 with more variables: proofs at 16, and stopped searches at 30 to 60.

Run `python benchmarks/variables.py` on an idle Linux machine. It takes about four minutes.
"""

from typing import Any

import pandas as pd
from common import discriminant, highs_on_arrays, one_core, timed, two_clouds

from deada import models

SECONDS = 60.0
PROVEN = (70, 16), (120, 16), (400, 16)
STOPPED = (150, 30, 0.3), (500, 30, 0.3), (300, 45, 0.3), (300, 60, 0.3), (800, 60, 1.0)


def measure(n: int, m: int, effort: float, seed: int) -> dict[str, Any]:
    model = discriminant(*two_clouds(n, m, 1.0, seed), models.Overlap(), models.L1())
    ours, found = timed(models.solve, model, effort=effort)
    theirs, rival = highs_on_arrays(model, SECONDS if found.optimal else 10 * ours)
    assert found.bound <= rival.objective + 1e-6 and rival.bound <= found.objective + 1e-6
    return {
        **{"shape": f"{n} x {m}", "s*": found.objective, "bound": found.bound, "s": ours},
        **{"HiGHS s*": rival.objective, "HiGHS bound": rival.bound, "HiGHS s": theirs},
        "ratio": theirs / ours,
    }


def main() -> None:
    warm = discriminant(*two_clouds(200, 25, 1.0, 0), models.Overlap(), models.L1())
    models.solve(warm, effort=1e-3)  # compile first
    cases = [*((n, m, 1.0) for n, m in PROVEN), *STOPPED]
    with one_core():
        rows = [measure(*case, seed) for seed, case in enumerate(cases, 100)]
    print(pd.DataFrame(rows).round(4).to_string(index=False))
    print(f"HiGHS had {SECONDS:.0f} s for a proof, and ten times as long as a stopped search.")


if __name__ == "__main__":
    main()
