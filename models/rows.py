"""Indexed constraints that pickle, which those with a lambda or closure as their rule do not."""

from typing import Any

import pyomo.environ as pyo


def rows(relations: dict[Any, Any]) -> pyo.Constraint:
    """One constraint for each key of `relations`."""
    return pyo.Constraint(list(relations), rule=relations)
