"""What an analyst waits for: start-up, and the default study of 78 branches on two cores.

Run `python benchmarks/waiting.py` on an idle Linux machine. It takes about four minutes.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import discriminant, highs_on_arrays, one_core, timed

import deada
from deada import models
from deada.datasets import INPUTS, OUTPUTS, branches

STARTS = {
    "import pandas": ["-c", "import pandas"],
    "import deada": ["-c", "import deada"],
    "deada --help": ["-m", "deada", "--help"],
}


def python(*arguments: object, **env: str) -> float:
    command = [sys.executable, *map(str, arguments)]
    return timed(subprocess.run, command, check=True, capture_output=True, env=os.environ | env)[0]


def command(X: pd.DataFrame, folder: Path, **env: str) -> float:
    X.to_csv(folder / "branches.csv")
    roles = "--id", "branch", "--inputs", ",".join(INPUTS), "--outputs", ",".join(OUTPUTS)
    out = tempfile.mkdtemp(dir=folder)
    return python("-m", "deada", "study", folder / "branches.csv", *roles, "--out", out, **env)


def measure(seed: int, folder: Path) -> dict[str, float]:
    X = branches(78, seed)
    y = deada.dea(X, INPUTS, OUTPUTS).efficient
    model = discriminant(X, y, models.Overlap(), models.L1())
    with one_core():
        highs = float(np.median([highs_on_arrays(model)[0] for _ in range(3)]))
    inside, _ = timed(lambda: deada.study(X, INPUTS, OUTPUTS).write(folder / str(seed)))
    whole = command(X, folder)
    row = {"HiGHS s": highs, "Python s": inside, "command s": whole}
    return row | {"Python, solves": inside / highs, "command, solves": whole / highs}


def main(folder: Path) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    for name, arguments in STARTS.items():
        print(f"{name}: {np.median([python(*arguments) for _ in range(9)]):.3f} s")
    first, second = (command(branches(), folder, NUMBA_CACHE_DIR=f"{folder}/new") for _ in "12")
    print(f"Compiling adds {first - second:.0f} s to the first study.")

    deada.study(branches(), INPUTS, OUTPUTS).write(folder / "warm")
    table = pd.DataFrame({f"seed {seed}": measure(seed, folder) for seed in range(20, 30)}).T
    print(pd.concat([table, table.agg(["min", "median", "max"])]).round(2).to_string())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
