"""Chooses the fastest exact route: the kernel, then HiGHS on arrays, then Pyomo's own interface."""

from functools import partial
from typing import Any

import pyomo.environ as pyo

from deada.models.solving.declared import Signs
from deada.models.solving.highs import Highs
from deada.models.solving.kernel.layout import locate
from deada.models.solving.kernel.runner import Kernel, Unproven
from deada.models.solving.kernel.transposed import Dual, Transposed
from deada.models.solving.named import solve_named
from deada.models.solving.outcome import Detour, Limits, Outcome
from deada.models.solving.priorities import in_order, lower_goals
from deada.models.solving.program import Compiled, compile_model


def solve(model: pyo.Block, solver: Any = "auto", **limits: Any) -> Outcome:
    """Solve a Pyomo model, with any goals of lower priority, and load the solution.

    `limits` are `effort`, `time_limit`, `gap` and `options`. A search that they stop returns its
    best solution with `optimal=False`. With no solution to load, it raises `SolveError`.
    """
    once = partial(solve_once, model, solver, Limits(**limits))
    return in_order(model, lower_goals(model), once, once())


def solve_once(model: pyo.Block, solver: Any, limits: Limits) -> Outcome:
    if solver != "auto":
        return solve_named(model, solver, limits)
    try:
        compiled = compile_model(model)
    except Detour as detour:
        return solve_named(model, "highs", limits, str(detour))
    try:
        nominal = kernel_for(model, compiled, limits).nominal
        objective, x = float(nominal.objective[0]), nominal.x[0]
        outcome = Outcome(objective, objective, True, "kernel")
    except Unproven as stop:
        outcome, x = stop.answer.outcome, stop.answer.x
    except Detour as detour:
        answer = Highs(compiled.program, limits).solve(compiled.program.nominal, str(detour))
        outcome, x = answer.outcome, answer.x
    for variable, value in zip(compiled.variables, x.tolist(), strict=True):
        variable.set_value(round(value) if variable.is_integer() else value, skip_validation=True)
    return outcome


def kernel_for(model: pyo.Block, compiled: Compiled, limits: Limits) -> Kernel | Transposed:
    if limits.options:
        raise Detour("solver options were given, and they go to HiGHS")
    declared = (getattr(block, "signs", None) for block in model.block_data_objects(active=True))
    signs = [each for each in declared if isinstance(each, Signs)]
    program = compiled.program
    if not program.integer.any() and 0 < 2 * program.n_rows < program.n_columns:
        dual = Dual(program)
        if 0 < 2 * len(dual.owner) < program.n_columns:
            return Transposed(dual, limits)
    return Kernel(compiled.program, locate(signs, compiled), limits)
