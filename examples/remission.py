"""How each patient's chance of cancer remission responds to each measurement.

Reruns the logit of Marsh, McGlynn and Chakraborty. The plot goes to the current folder.

The 27 patients, from Lee 1974, are published as `remission` in the R package StepReg. Save them as
CSV with the columns remiss, cell, li and temp, and run `python examples/remission.py FILE`.
It needs statsmodels.
"""

import argparse
import warnings

import pandas as pd
import statsmodels.formula.api as smf

import deada
from deada.sensitivity import importance


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    warnings.simplefilter("ignore", deada.DataWarning)  # the results print their own notes
    table = pd.read_csv(parser.parse_args().file)
    X = table[["cell", "li", "temp"]]
    logit = smf.logit("remiss ~ cell + li + temp", table).fit(disp=False)
    print(logit.params.to_string(float_format="{:.6f}".format))

    print(
        f"\nThe paper's step of 1 is {1 / X['temp'].std(ddof=0):.1f} standard deviations of temp."
    )
    print(importance.effects(logit, X, step=1))
    effects = importance.effects(logit, X)
    print(f"\nWith steps of one standard deviation:\n{effects}")
    effects.plot().savefig("remission.png")


if __name__ == "__main__":
    main()
