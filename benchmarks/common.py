"""What the benchmarks share: one core, a stopwatch, and HiGHS on ready arrays."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import pyomo.environ as pyo
from threadpoolctl import threadpool_limits

from deada import models
from deada.models.solving.highs import Highs
from deada.models.solving.outcome import Limits
from deada.models.solving.program import compile_model


@contextmanager
def one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        with threadpool_limits(1):  # BLAS threads that exist already keep their own cores
            yield
    finally:
        os.sched_setaffinity(0, cores)


def timed(call: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = call(*arguments, **options)
    return time.perf_counter() - start, result


def discriminant(X: pd.DataFrame, y: Any, goal: Any, normalization: Any) -> pyo.ConcreteModel:
    model = pyo.ConcreteModel()
    z = (X - X.mean()) / X.std(ddof=0)
    model.rule = models.Discriminant(data=z, groups=y, goal=goal, normalization=normalization)
    model.objective = pyo.Objective(expr=model.rule.goal)
    return model


def highs_on_arrays(model: pyo.ConcreteModel) -> tuple[float, float]:
    """Seconds and objective of HiGHS with gap 0 and default tolerances. Building is not timed."""
    program = compile_model(model).program
    solver = Highs(program, Limits())
    solver.highs.resetOptions()
    for name, value in {"output_flag": False, "mip_rel_gap": 0.0, "mip_abs_gap": 0.0}.items():
        solver.highs.setOptionValue(name, value)
    seconds, answer = timed(solver.solve, program.nominal)
    assert answer.outcome.optimal
    return seconds, answer.outcome.objective
