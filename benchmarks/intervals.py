"""How often the 95% intervals hold the true indices, over 200 seeds."""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from deada.sensitivity import Noise, Response, sobol

G = np.array([0, 1, 4.5, 9])


def ishigami(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    return np.sin(a) * (1 + 0.1 * c**4) + 7 * np.sin(b) ** 2


def g_function(**x: np.ndarray) -> np.ndarray:
    return np.prod((np.abs(4 * np.array(list(x.values())).T - 2) + G) / (1 + G), axis=1)


def cases() -> dict[str, tuple[Response, Noise, np.ndarray]]:
    a, b, ac = (1 + 0.1 * np.pi**4 / 5) ** 2 / 2, 49 / 8, 0.08 * np.pi**8 / 225
    parts = 1 / (3 * (1 + G) ** 2)
    whole = np.prod(1 + parts)
    return {
        "Ishigami": (
            Response.from_function(ishigami, dict.fromkeys("abc", 0.0), vectorized=True),
            Noise(sd=np.pi / np.sqrt(3)),
            np.array([[a, a + ac], [b, b], [0, ac]]) / (a + b + ac),
        ),
        "Sobol' G": (
            Response.from_function(g_function, dict.fromkeys("abcd", 0.5), vectorized=True),
            Noise(sd=12**-0.5),
            np.c_[parts, parts * whole / (1 + parts)] / (whole - 1),
        ),
    }


def covered(name: str, replicates: int, seed: int) -> np.ndarray:
    response, noise, truth = cases()[name]
    found = sobol(response, noise, n=256, replicates=replicates, seed=seed, n_jobs=1).indices
    return (
        np.abs(found[["S1", "ST"]].to_numpy() - truth) <= found[["S1_conf", "ST_conf"]].to_numpy()
    )


if __name__ == "__main__":
    rows = {}
    for name in cases():
        for label, replicates in (("10 replicates", 10), ("bootstrap", 1)):
            hits = Parallel(-1)(delayed(covered)(name, replicates, seed) for seed in range(200))
            rates = np.mean(hits, axis=0)
            rows[name, label] = {"mean": rates.mean(), "least": rates.min(), "most": rates.max()}
    print(pd.DataFrame(rows).T.round(3))
