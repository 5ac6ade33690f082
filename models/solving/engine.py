"""Chooses the fastest exact route: the kernel, then HiGHS on arrays, then Pyomo's own interface."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyomo.environ as pyo
from scipy import sparse

from deada.models.errors import SolveError
from deada.models.solving.declared import Signs
from deada.models.solving.highs import Highs
from deada.models.solving.kernel.layout import locate
from deada.models.solving.kernel.runner import Kernel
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
        nominal = _kernel(model, compiled, limits).nominal
        objective, x = float(nominal.objective[0]), nominal.x[0]
        outcome = Outcome(objective, objective, True, "kernel")
    except Detour as detour:
        answer = Highs(compiled.program, limits).solve(compiled.program.nominal, str(detour))
        outcome, x = answer.outcome, answer.x
    for variable, value in zip(compiled.variables, x.tolist(), strict=True):
        variable.set_value(round(value) if variable.is_integer() else value, skip_validation=True)
    return outcome


def _kernel(model: pyo.Block, compiled: Compiled, limits: Limits) -> Kernel:
    if limits.options:
        raise Detour("solver options were given, and they go to HiGHS")
    declared = (getattr(block, "signs", None) for block in model.block_data_objects(active=True))
    signs = [each for each in declared if isinstance(each, Signs)]
    return Kernel(compiled.program, locate(signs, compiled), limits)


@dataclass(frozen=True)
class Batch:
    """Proven optima, one for each row of Params, and how many came by each route."""

    objective: np.ndarray
    duals: sparse.csr_array  # of the constraints that were asked for
    routes: Counter[str]


class Resolver:
    """Solves one model for many values of some of its mutable Params.

    The model is compiled once and left as it was. `duals` lists the constraints of an LP whose
    duals are wanted. `reason` says why the kernel is not used, if it is not.
    """

    def __init__(
        self,
        model: pyo.Block,
        params: Sequence[Any],
        solver: Any = "auto",
        *,
        duals: Sequence[Any] = (),
        **settings: Any,
    ) -> None:
        limits = Limits(**settings)
        self.reason = ""
        self._route: _Arrays | _Plain
        if solver == "auto":
            try:
                self._route = _Arrays(model, compile_model(model, params), duals, limits)
                self.reason = self._route.reason
                return
            except Detour as detour:
                solver, self.reason = "highs", str(detour)
        self._route = _Plain(model, params, duals, solver, limits)

    @property
    def thread_safe(self) -> bool:
        """Whether threads can share it, and gain by it. Otherwise use processes."""
        return isinstance(self._route, _Arrays)

    def __call__(self, params: np.ndarray) -> Batch:
        """Solve for each row of `params`. Raises `SolveError` unless every optimum is proven."""
        return self._route.solve(params)


class _Arrays:
    """The kernel, and HiGHS for whatever the kernel cannot prove."""

    def __init__(
        self, model: pyo.Block, compiled: Compiled, duals: Sequence[Any], limits: Limits
    ) -> None:
        self.program, self.limits = compiled.program, limits
        row = {id(constraint): k for k, constraint in enumerate(compiled.constraints)}
        self.rows = np.array([row[id(constraint)] for constraint in duals], int)
        self.kernel, self.reason = None, ""
        try:
            self.kernel = _kernel(model, compiled, limits)
        except Detour as detour:
            self.reason = str(detour)

    def solve(self, params: np.ndarray) -> Batch:
        count = len(params)
        proven, objective = np.zeros(count, bool), np.zeros(count)
        duals = sparse.csr_array((count, len(self.rows)))
        if self.kernel is not None:
            proven, objective, _, duals = self.kernel.solve(params)
            duals = duals[:, self.rows]
        if not proven.all():
            highs, duals = Highs(self.program, self.limits), duals.tolil()
            for k in np.flatnonzero(~proven):
                answer = highs.solve(params[k])
                objective[k] = _proven(answer.outcome)
                if len(self.rows):
                    duals[k] = answer.duals[self.rows]
        routes = +Counter(kernel=int(proven.sum()), highs=int((~proven).sum()))
        return Batch(objective, sparse.csr_array(duals), routes)


class _Plain:
    """Sets the Params of a copy of the model, and calls a solver on it."""

    def __init__(
        self,
        model: pyo.Block,
        params: Sequence[Any],
        duals: Sequence[Any],
        solver: Any,
        limits: Limits,
    ) -> None:
        self.model, self.solver, self.limits = model, solver, limits
        self.params, self.duals = list(params), list(duals)

    def solve(self, params: np.ndarray) -> Batch:
        twin: dict[Any, Any] = {}
        model = self.model.clone(twin)
        if self.duals and model.component("dual") is None:
            model.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
        objective, routes = np.zeros(len(params)), Counter[str]()
        duals = sparse.lil_array((len(params), len(self.duals)))
        for k, values in enumerate(params.tolist()):
            for param, value in zip(self.params, values, strict=True):
                twin[id(param)].set_value(value)
            outcome = solve_named(model, self.solver, self.limits)
            objective[k] = _proven(outcome)
            routes[outcome.route] += 1
            if self.duals:
                duals[k] = [model.dual.get(twin[id(row)], 0.0) for row in self.duals]
        return Batch(objective, duals.tocsr(), routes)


def _proven(outcome: Outcome) -> float:
    if not outcome.optimal:
        raise SolveError(
            f"A solve stopped at {outcome.objective:.6g} with bound {outcome.bound:.6g}, unproven. "
            "Allow more effort or time."
        )
    return outcome.objective
