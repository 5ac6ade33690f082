"""Noise on a response's values: r = μ (1 + V α), where α has mean 0 and variance 1."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from deada.models.errors import DataError, check_choice, unknown
from deada.sensitivity.response import Response

DEFAULT_COV = 0.05
_NAMED: dict[str, tuple[Any, ...]] = {
    "uniform": ("Uniform", -1, 1),
    "normal": ("Normal", 0, 1),
    "triangular": ("Triangle", -1, 0, 1),
    "lognormal": ("Normal", 0, 1),  # of the logarithm: see `Design.values`
}


@dataclass(frozen=True)
class Noise:
    """How uncertain each value is.

    `cov` is the coefficient of variation V. `sd`, a standard deviation in the user's units,
    replaces it. Either is a number, a mapping from factor to number (the rest get no noise), or
    an array with one number for each factor or each value.

    `draws` is "independent", an α for each value, or "shared", one α for each factor.
    `distribution` is "uniform", "normal", "triangular", "lognormal" or any chaospy distribution,
    shifted and scaled so that V is the COV.

    `groups` maps a name to factors that count as one. With `factors="observations"`, each row of
    a table is a factor in place of each column, and `groups` joins rows.
    """

    cov: Any = DEFAULT_COV
    draws: str = "independent"
    distribution: Any = "uniform"
    sd: Any = None
    groups: Mapping[Any, Sequence[Hashable]] | None = None
    factors: str = "variables"

    def __post_init__(self) -> None:
        check_choice("kind of draws", self.draws, ["independent", "shared"])
        check_choice("kind of factors", self.factors, ["variables", "observations"])
        if self.factors == "observations" and self.draws == "shared":
            raise DataError("Shared noise belongs to a variable, so rows need independent noise.")
        if isinstance(self.distribution, str):
            check_choice("distribution", self.distribution, _NAMED)
        elif not hasattr(self.distribution, "inv") or len(self.distribution) != 1:
            raise DataError(
                "distribution must be a name, or a chaospy distribution of one variable."
            )
        name, size = self._size
        try:
            sizes = np.asarray(list(size.values()) if isinstance(size, Mapping) else size, float)
        except (TypeError, ValueError):
            sizes = np.array(np.nan)
        if not (np.isfinite(sizes) & (sizes >= 0)).all():
            raise DataError(f"{name} must be 0 or more, as in 0.05, not {size!r}.")

    @property
    def _size(self) -> tuple[str, Any]:
        return ("cov", self.cov) if self.sd is None else ("sd", self.sd)

    def spread(self, response: Response) -> np.ndarray:
        """What each value gains when its α is 1."""
        name, size = self._size
        if isinstance(size, pd.DataFrame):
            size = size.reindex(index=response.rows, columns=response.factors)
        elif isinstance(size, Mapping | pd.Series):
            if strangers := [key for key in dict(size) if key not in response.factors]:
                raise unknown("factor", strangers[0], response.factors)
            size = [size.get(factor, 0) for factor in response.factors]
        size = np.asarray(size, float)
        if size.shape == (len(response.factors),):
            size = size[response.factor_of]
        if size.shape not in [(), response.nominal.shape] or np.isnan(size).any():
            raise DataError(
                f"{name} must be one number, one for each factor, or one for each value."
            )
        return np.where(response.exact, 0.0, size * response.nominal if name == "cov" else size)

    def regroup(self, response: Response) -> tuple[np.ndarray, list[Hashable]]:
        """The factor of each value, and the factors' names."""
        factor_of, names = response.factor_of, response.factors
        if self.factors == "observations":
            if response.nominal.ndim != 2:
                raise DataError("Only a table has observations to take as factors.")
            factor_of, names = np.indices(response.nominal.shape)[0], list(response.rows)
        if not self.groups:
            return factor_of, names
        joined: dict[Hashable, Hashable] = {}
        for group, members in self.groups.items():
            for member in [members] if isinstance(members, str) else members:
                check_choice("factor", member, names)
                if joined.setdefault(member, group) != group:
                    raise DataError(f"The factor {member!r} is in two groups.")
        if taken := [name for name in names if name in self.groups and name not in joined]:
            raise DataError(f"The group {taken[0]!r} has the name of a factor outside it.")
        renamed = [joined.get(name, name) for name in names]
        position = {name: k for k, name in enumerate(dict.fromkeys(renamed))}
        return np.array([position[name] for name in renamed])[factor_of], list(position)

    def law(self) -> tuple[Any, float, float]:
        """The chaospy distribution, with its mean and standard deviation."""
        from deada.sensitivity.chaos import chaospy

        law = self.distribution
        if isinstance(law, str):
            family, *arguments = _NAMED[law]
            law = getattr(chaospy, family)(*arguments)
        mean, sd = float(chaospy.E(law)), float(chaospy.Std(law))
        if not (np.isfinite(mean) and 0 < sd < np.inf):
            raise DataError("The distribution needs a finite mean and a finite, positive variance.")
        return law, mean, sd

    def quantile(self) -> Callable[[np.ndarray], np.ndarray]:
        """The function from uniform numbers on (0, 1) to α."""
        law, mean, sd = self.law()

        def alpha(u: np.ndarray) -> np.ndarray:
            values = law.inv(u.ravel()).reshape(u.shape)
            return ((values.round() if law.interpret_as_integer else values) - mean) / sd

        if not 0.9 < alpha((np.arange(4096) + 0.5) / 4096).std() < 1.1:
            raise DataError("The distribution's tails are too heavy for it to have a usable COV.")
        return alpha
