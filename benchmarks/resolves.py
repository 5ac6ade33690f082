"""The sensitivity layer: a user's LP, polynomial chaos, two cores, and memory."""

import tracemalloc

import numpy as np
import pyomo.environ as pyo
from common import one_core, timed
from pyomo.contrib.solver.solvers.highs import Highs

import deada
from deada.datasets import INPUTS, OUTPUTS, branches
from deada.sensitivity import Noise, Response, pce, sobol

SHARED = Noise(draws="shared")


def transport() -> pyo.ConcreteModel:
    rng, m = np.random.default_rng(0), pyo.ConcreteModel()
    plants, towns = range(10), range(20)
    m.cost = pyo.Param(plants, towns, initialize=lambda *_: rng.uniform(1, 10), mutable=True)
    m.demand = pyo.Param(towns, initialize=lambda *_: rng.uniform(10, 30), mutable=True)
    m.ship = pyo.Var(plants, towns, within=pyo.NonNegativeReals)
    m.supply = pyo.Constraint(plants, rule=lambda m, i: sum(m.ship[i, :]) <= 50)
    m.meet = pyo.Constraint(towns, rule=lambda m, j: sum(m.ship[:, j]) >= m.demand[j])
    m.total = pyo.Objective(expr=pyo.sum_product(m.cost, m.ship))
    return m


def users_lp() -> None:
    m, solver = transport(), Highs()
    response = Response.from_pyomo(m, [m.cost, m.demand], m.total)
    draws = response.nominal * np.random.default_rng(1).normal(1, 0.05, (1000, 220))
    response(draws[:2])
    ours, values = timed(response, draws)

    def loop() -> list[float]:
        found = []
        for draw in draws.tolist():
            for param, value in zip([*m.cost.values(), *m.demand.values()], draw, strict=True):
                param.set_value(value)
            found.append(solver.solve(m, load_solutions=False).incumbent_objective)
        return found

    solver.solve(m)
    # Only Params change, so the persistent interface is spared its other checks.
    for check in solver.config.auto_updates:
        solver.config.auto_updates[check] = check == "update_parameters"
    theirs, expected = timed(loop)
    assert np.allclose(values, expected, rtol=1e-8)
    print(f"10 x 20 transport: {ours * 1e3:.0f} us a solve, {theirs / ours:.0f}x Pyomo's loop")


def overlap(seed: int) -> Response:
    table = branches(78, seed)
    return deada.DEADA().response(table, deada.dea(table, INPUTS, OUTPUTS).efficient)


def chaos() -> None:
    for seed in range(3):
        fitted, reference = pce(overlap(seed), SHARED), sobol(overlap(seed), SHARED, n=8192)
        worst = (fitted.indices - reference.indices[["S1", "ST"]]).abs().max(axis=None)
        print(
            f"Polynomial chaos, seed {seed}: within {worst:.4f} of N = 8192, {fitted.solves} solves"
        )


def cores() -> None:
    one, two = (timed(sobol, overlap(0), n=2048, n_jobs=jobs)[0] for jobs in (1, 2))
    print(f"Independent noise, N = 2048: {one:.1f} s on one core, {one / two:.2f}x on two")


def memory() -> None:
    response = overlap(0)
    for n in (2048, 16384):
        tracemalloc.start()
        sobol(response, SHARED, n=n, n_jobs=1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"N = {n}: {peak / 1e6:.1f} MB allocated at the peak; outputs are {n * 96e-6:.1f} MB")


if __name__ == "__main__":
    with one_core():
        users_lp()
    chaos()
    cores()
    memory()
