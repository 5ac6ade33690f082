"""The effects of labour and capital on output, by a CES function and by a small network.

Reruns the second and third examples of Marsh, McGlynn and Chakraborty. Their network's weights
are not given, so this one is fitted afresh. Plots go to the current folder.

The 30 observations (the paper says 309) are published in Judge et al. 1988, Introduction to the
Theory and Practice of Econometrics. Save them as CSV with the columns L, K and logQ, and run
`python examples/production.py FILE`.
"""

import argparse
import warnings

import numpy as np
import pandas as pd
from scipy.optimize import curve_fit
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

import deada
from deada.sensitivity import importance


def ces(X: pd.DataFrame, b0: float, b1: float, b2: float, b3: float) -> pd.Series:
    return b0 + b1 * np.log(b2 * X["K"] ** b3 + (1 - b2) * X["L"] ** b3)


def fit_network(X: pd.DataFrame, y: pd.Series) -> Pipeline:
    """Three logistic nodes. The loss has local minima, so take the best of five starts."""
    options = {"activation": "logistic", "solver": "lbfgs", "alpha": 0.001, "max_iter": 5000}
    networks = (MLPRegressor(hidden_layer_sizes=[3], random_state=k, **options) for k in range(5))
    fits = [make_pipeline(StandardScaler(), network).fit(X, y) for network in networks]
    return min(fits, key=lambda fit: fit[-1].loss_)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    warnings.simplefilter("ignore", deada.DataWarning)  # the results print their own notes
    table = pd.read_csv(parser.parse_args().file)
    X, y = table[["L", "K"]], table["logQ"]

    b, _ = curve_fit(ces, X, y, p0=[0, -1, 0.5, -1])
    print("CES parameters:", *(f"{value:.6f}" for value in b))
    network = fit_network(X, y)
    for name, predict in {"ces": lambda X: ces(X, *b), "network": network.predict}.items():
        effects = importance.effects(predict, X, step=1)
        print(f"\n{name}: residual sum of squares {((y - predict(X)) ** 2).sum():.3f}\n{effects}")
        effects.plot().savefig(f"{name}.png")


if __name__ == "__main__":
    main()
