"""The plain route: the Pyomo model itself goes to a solver that the user names."""

import logging
import math
from dataclasses import dataclass
from typing import Any

import pyomo.environ as pyo
from pyomo.common.log import LoggingIntercept
from pyomo.opt import TerminationCondition as Ended

from deada.models.errors import InfeasibleError, SolveError, StoppedError, unknown
from deada.models.solving.highs import EXACT
from deada.models.solving.outcome import Limits, Outcome
from deada.models.solving.program import objective_of

DEFAULT_SECONDS = 60


@dataclass(frozen=True)
class Known:
    """How to reach a solver, and the options that make its "optimal" mean optimal."""

    interface: str
    install: str
    seconds: str  # the name of its time limit
    exact: dict[str, Any]


SOLVERS = {
    "highs": Known("highs", "pip install highspy", "time_limit", EXACT),
    "glpk": Known("glpk", "install glpk from conda-forge, or glpk-utils", "tmlim", {"mipgap": 0}),
    "cbc": Known(
        "cbc",
        "install coincbc from conda-forge, or coinor-cbc",
        "sec",
        {"ratio": 0, "allow": 0, "increment": 1e-9, "integerT": 1e-9, "primalT": 1e-9},
    ),
    "scip": Known(
        "scip_direct",
        "pip install pyscipopt",
        "limits/time",
        {"limits/gap": 0, "limits/absgap": 0, "numerics/feastol": 1e-8},
    ),
    "gurobi": Known(
        "gurobi_direct",
        "pip install gurobipy",
        "TimeLimit",
        {"MIPGap": 0, "MIPGapAbs": 0, "IntFeasTol": 1e-9, "FeasibilityTol": 1e-9},
    ),
    "cplex": Known(
        "cplex_direct",
        "pip install cplex",
        "timelimit",
        {
            "mip_tolerances_mipgap": 0,
            "mip_tolerances_absmipgap": 0,
            "mip_tolerances_integrality": 1e-9,
            "simplex_tolerances_feasibility": 1e-9,
        },
    ),
    "xpress": Known(
        "xpress_direct",
        "pip install xpress",
        "timelimit",
        {"miprelstop": 0, "mipabsstop": 0, "miptol": 1e-9, "feastol": 1e-9},
    ),
}
_STOPPED = Ended.maxTimeLimit, Ended.maxIterations, Ended.maxEvaluations, Ended.feasible


def solve_named(model: pyo.Block, solver: Any, limits: Limits, reason: str = "") -> Outcome:
    """Solve with a solver's name or a Pyomo solver object, and load the solution."""
    name, interface = _interface(solver, limits)
    results = interface.solve(model, load_solutions=False)
    ended = results.solver.termination_condition
    if ended == Ended.infeasible:
        raise InfeasibleError(f"{name} found the model infeasible.")
    optimal = ended == Ended.optimal
    if not (optimal or ended in _STOPPED) or len(results.solution) == 0:
        error = StoppedError if ended in _STOPPED else SolveError
        raise error(f"{name} found no solution: {ended}.")
    with LoggingIntercept(module="pyomo.core", level=logging.ERROR):  # it warns of a stopped search
        model.solutions.load_from(results)

    objective = objective_of(model)
    value = pyo.value(objective)
    bound = (
        results.problem.lower_bound if objective.is_minimizing() else results.problem.upper_bound
    )
    if optimal:
        bound = value
    elif bound is None:
        bound = -math.inf * int(objective.sense)
    return Outcome(value, float(bound), optimal, f"pyomo:{name}", reason)


def _interface(solver: Any, limits: Limits) -> tuple[str, Any]:
    if hasattr(solver, "solve"):
        return str(getattr(solver, "name", type(solver).__name__)), solver
    if solver not in list(SOLVERS):
        raise unknown("solver", solver, ["auto", *SOLVERS])
    known = SOLVERS[solver]
    with LoggingIntercept(module="pyomo"):
        interface = pyo.SolverFactory(known.interface)
        if not interface.available(exception_flag=False):
            raise SolveError(f"The solver {solver} is not installed: {known.install}.")
    seconds = limits.time_limit or DEFAULT_SECONDS
    interface.options.update(known.exact)
    interface.options[known.seconds] = math.ceil(seconds) if solver == "glpk" else seconds
    return solver, interface
