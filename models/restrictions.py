"""Ready restrictions on a block's weights. Pass them as `constraints=`, or call them on a block."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyomo.environ as pyo
from pyomo.common.modeling import unique_component_name
from pyomo.core.expr.numeric_expr import NumericValue
from pyomo.core.expr.relational_expr import RelationalExpression
from pyomo.repn import generate_standard_repn

from deada.models.errors import DataError


def require(b: pyo.Block, *relations: Any) -> None:
    """Add relations to the block's list `restrictions`."""
    if b.component("restrictions") is None:
        b.restrictions = pyo.ConstraintList()
    for relation in relations:
        b.restrictions.add(relation)


def impose(b: pyo.Block, constraints: Any) -> None:
    """Call the user's function, or each in a list, on the block. What one returns must hold too."""
    functions = functions_in(constraints)
    if not functions:
        return
    top = b.model() or b
    ours = {id(row) for row in top.component_data_objects(pyo.Constraint)}
    for function in functions:
        _take(b, function(b))
    for row in top.component_data_objects(pyo.Constraint):
        if id(row) not in ours:
            _rescale(row)


def functions_in(constraints: Any) -> list[Any]:
    listed = constraints if isinstance(constraints, list | tuple) else [constraints]
    functions = [each for each in listed if each is not None]
    if not all(map(callable, functions)):
        raise DataError("constraints must be a function of the block, or a list of them.")
    return functions


def _take(b: pyo.Block, returned: Any) -> None:
    """Accept whatever a Pyomo rule may return, and collections of those. Drop nothing."""
    if returned is None or returned is True or returned is pyo.Constraint.Skip:
        return
    if getattr(returned, "ctype", None) in (pyo.Constraint, pyo.Block):
        if returned.parent_block() is None and returned is not b:
            b.add_component(unique_component_name(b, "returned"), returned)
    elif isinstance(returned, RelationalExpression) or (
        isinstance(returned, tuple) and any(isinstance(each, NumericValue) for each in returned)
    ):
        require(b, returned)
    elif isinstance(returned, Mapping | list | tuple | Iterator):
        for each in returned.values() if isinstance(returned, Mapping) else returned:
            _take(b, each)
    else:
        raise DataError(f"`constraints` returned {returned}, which is not a constraint.")


def _rescale(row: Any) -> None:
    """Raw weights of money are so small that a solver would take their constraint for 0 ≥ 0."""
    largest = max(map(abs, generate_standard_repn(row.body).linear_coefs), default=0)
    if largest and not 1e-2 <= largest <= 1e4:
        parts = row.to_bounded_expression()
        row.set_value(tuple(None if part is None else part / largest for part in parts))


def _weight(b: pyo.Block, name: Hashable, raw: bool = False) -> Any:
    if b.weight.index_set() is not b.variables:
        raise DataError(
            f"Each group has its own weight for {name!r}, and only their differences count. Give "
            "the groups an order, or constrain block.weight[group, name] in a function of your own."
        )
    return (b.raw_weight if raw else b.weight)[name]


@dataclass(frozen=True)
class WeightSigns:
    """These weights are not below 0, and those not above."""

    positive: Sequence[Hashable] = ()
    negative: Sequence[Hashable] = ()

    def __call__(self, b: pyo.Block) -> None:
        for sign, names in ((1, self.positive), (-1, self.negative)):
            listed = [names] if isinstance(names, str) else names
            require(b, *(sign * _weight(b, name) >= 0 for name in listed))


@dataclass(frozen=True)
class WeightBounds:
    """lower ≤ weight ≤ upper, on the scaled data or, if `raw`, per unit of the user's column."""

    name: Hashable
    lower: float | None = None
    upper: float | None = None
    raw: bool = False

    def __call__(self, b: pyo.Block) -> None:
        require(b, (self.lower, _weight(b, self.name, self.raw), self.upper))


@dataclass(frozen=True)
class WeightRatio:
    """lower ≤ one weight / another ≤ upper.

    A linear constraint must know the denominator's sign: it is held at 0 or above, or at 0 or
    below if `negative`.
    """

    numerator: Hashable
    denominator: Hashable
    lower: float | None = None
    upper: float | None = None
    raw: bool = False
    negative: bool = False

    def __call__(self, b: pyo.Block) -> None:
        sign = -1 if self.negative else 1
        top, bottom = (sign * _weight(b, i, self.raw) for i in (self.numerator, self.denominator))
        require(b, bottom >= 0)
        if self.lower is not None:
            require(b, top >= self.lower * bottom)
        if self.upper is not None:
            require(b, top <= self.upper * bottom)


@dataclass(frozen=True)
class AtMost:
    """At most k weights differ from 0.

    Under `L1` its own binaries count them. Other normalisations leave the weights unbounded, and
    there this also holds each to at most `limit` in size.
    """

    k: int
    limit: float = 100.0

    def __call__(self, b: pyo.Block) -> None:
        if self.k < 1:
            raise DataError("AtMost needs at least one variable.")
        if b.component("selection") is not None:
            if b.selection.ub > self.k:
                b.selection.set_value(b.selection.body <= self.k)
            return
        b.is_used = pyo.Var(b.weight.index_set(), within=pyo.Binary)
        require(b, sum(b.is_used.values()) <= self.k)
        for key, weight in b.weight.items():
            cap = self.limit * b.is_used[key]
            require(b, weight <= cap, -cap <= weight)
