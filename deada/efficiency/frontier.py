"""Finds the efficient units without setting every unit against every other."""

from collections import Counter

import numpy as np

from deada.efficiency.programs import Programs

_FEW = 256


def find_frontier(programs: Programs, z: np.ndarray, routes: Counter[str]) -> np.ndarray:
    """The positions of the rows of `z` that no mix of its rows dominates.

    A unit that some of the rows dominate is not efficient, and no other unit needs it as a peer.
    So the frontier of the most promising quarter rules out most of the rest.
    """

    def survivors(units: np.ndarray, peers: np.ndarray) -> np.ndarray:
        return units[programs.undominated(z[units], z[peers], routes)]

    def frontier(units: np.ndarray) -> np.ndarray:
        if len(units) > _FEW:
            best = frontier(units[: len(units) // 4])
            units = np.r_[best, survivors(units[len(units) // 4 :], best)]
        return survivors(units, units)

    spread = z.std(axis=0)
    waste = z @ (programs.problem.sign / np.where(spread > 0, spread, 1))
    return frontier(np.argsort(waste, kind="stable"))
