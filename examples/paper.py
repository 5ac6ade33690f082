"""The experiment of Razmyan and Hosseinzadeh Lotfi (2012), on synthetic branches.

100 estimates of the first-order indices of the overlap, each from N = 5000 samples of shared noise
with a COV of 0.05, for 78 and for 18 branches. The paper's own data are not available, so its
shares (54% for loans, 33% for deposits) are not ours.
"""

import argparse
import time

import deada
from deada import sensitivity
from deada.datasets import INPUTS, OUTPUTS

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--quick", action="store_true", help="3 estimates from 100 samples")
n, replicates = (100, 3) if parser.parse_args().quick else (5000, 100)

for size in (78, 18):
    start = time.perf_counter()
    table = deada.datasets.branches(size)
    efficient = deada.dea(table, INPUTS, OUTPUTS).efficient
    response = deada.DEADA().response(table, efficient)
    noise = sensitivity.Noise(cov=0.05, draws="shared")
    result = sensitivity.sobol(response, noise, n=n, replicates=replicates)

    first = result.indices["S1"]
    print(f"{size} synthetic branches, {efficient.sum()} efficient\n{result}")
    print(
        f"All S1: {first.sum():.1%}. The four deposits: {first.filter(like='deposits').sum():.1%}."
    )
    print(f"{result.solves:,} solves in {time.perf_counter() - start:.0f} s\n")
    result.plot().savefig(f"indices_{size}.png")
    result.plot_convergence().savefig(f"convergence_{size}.png")
