"""Two-stage DEA-DA (Sueyoshi 2004) as a scikit-learn classifier."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import pyomo.environ as pyo

from deada import models
from deada.checks import as_table, find_name
from deada.classifier import Classifier, cautions, error_costs, read_labels, warn
from deada.columns import learn_columns
from deada.fewest_errors import FewestErrors
from deada.models.discriminant import EPSILON, Normalization
from deada.models.errors import DataError, SolveError, check_choice
from deada.models.solving.outcome import Outcome, check_positive
from deada.responses import table_response
from deada.rule import Rule
from deada.sensitivity.response import Response
from deada.training import Constraints, Training, canonical, weights_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_EDGE = 1e-8  # rows that define the band lie on its edges, and belong to it


class DEADA(Classifier):
    """Stage 1 finds the narrowest band of scores in which the groups overlap. Stage 2 finds the
    rule with the fewest errors among the rows in that band.

    Parameters
    ----------
    scale : "std" centres each column and divides by its standard deviation; "none" keeps the
        user's units, on which s* then depends.
    epsilon : the gap between the groups, and the least size of a weight in use.
    solver : "auto" for the fastest exact route, a solver's name, or a Pyomo solver object.
    n_variables : how many variables the rule uses (the paper's l); all by default.
    keep : variables whose weight may not be 0.
    class_weight : the cost of an error in stage 2: a number (the paper's w, for G2), a dict from
        label to cost, or "balanced".
    effort : bounds each search by work done; 1.0 is about ten seconds of one core.
    time_limit : seconds for each solve. A named solver gets 60 by default.
    constraints : a function that receives each Pyomo block before it is solved.

    Attributes
    ----------
    overlap_ : s*. The groups overlap when it is at least epsilon / 2.
    band_ : the lowest stage-1 score in G1 and the highest in G2.
    scores_, zone_ : each training row's stage-1 score, and "clear" or "overlap".
    groups_, predicted_ : each training row's label, and the label that `predict` gives it.
    stage1_, stage2_ : each stage's `Rule`; `stage2_` is None without overlap.
    notes_ : cautions about the data and the answer, each also given as a `DataWarning`.
    """

    def __init__(
        self,
        *,
        scale: str = "std",
        epsilon: float = EPSILON,
        solver: Any = "auto",
        n_variables: int | None = None,
        keep: Sequence[Hashable] = (),
        class_weight: Any = None,
        effort: float = 1.0,
        time_limit: float | None = None,
        constraints: Constraints | None = None,
    ) -> None:
        self.scale = scale
        self.epsilon = epsilon
        self.solver = solver
        self.n_variables = n_variables
        self.keep = keep
        self.class_weight = class_weight
        self.effort = effort
        self.time_limit = time_limit
        self.constraints = constraints

    def fit(self, X: Any, y: Any) -> Self:
        """Solve both stages on the table `X` with the two labels in `y`."""
        training, encoded, classes, in_g1 = self._prepare(X, y)
        costs = error_costs(self.class_weight, classes, in_g1)
        model = self._stage1_model(training)
        outcome = self._solve(model)
        weights, cutoff = weights_of(model.rule), model.rule.cutoff.value
        stage1 = training.rule(weights, cutoff, self.epsilon, outcome)
        scores = stage1.score(training.columns.standardize(encoded))
        band = self._band(stage1, scores, in_g1)
        inside = _inside(band, scores)
        stage2 = self._stage2(training.take(inside[training.rows]), stage1, costs)

        self._remember(training.columns, classes)
        self.stage1_, self.stage2_, self.overlap_, self.band_ = (
            stage1,
            stage2,
            stage1.objective,
            band,
        )
        self.scores_ = pd.Series(scores, encoded.index, name="score")
        self.groups_ = pd.Series(classes[in_g1.astype(int)], encoded.index, name="group")
        self.zone_ = pd.Series(np.where(inside, "overlap", "clear"), encoded.index, name="zone")
        self.predicted_ = pd.Series(self.predict(X), encoded.index, name="predicted")
        self.notes_ = cautions(training.columns, len(encoded)) + _remarks(stage1, stage2)
        warn(self.notes_)
        return self

    def response(self, X: Any, y: Any, output: str = "overlap") -> Response:
        """s* as a function of the table, with the labels and the scaling frozen at `X` and `y`."""
        check_choice("output", output, ["overlap"])
        training, encoded, _, _ = self._prepare(X, y)
        warn(cautions(training.columns, len(encoded)))
        model = self._stage1_model(training)
        resolver = models.Resolver(
            model,
            list(model.rule.z.values()),
            self.solver,
            effort=self.effort,
            time_limit=self.time_limit,
        )
        return table_response(resolver, training, encoded, output)

    def plot(self) -> "Figure":
        """Each training row's stage-1 score, by group, with the overlap band."""
        from deada.plots import plot_scores

        return plot_scores(self, list(self.classes_[::-1]))

    def _prepare(self, X: Any, y: Any) -> tuple[Training, pd.DataFrame, np.ndarray, np.ndarray]:
        check_positive("epsilon", self.epsilon)
        table = as_table(X)
        classes, in_g1 = read_labels(table, y)
        columns, encoded = learn_columns(table, self.scale, self.epsilon)
        columns = columns.without_empty_directions(encoded, in_g1)
        return canonical(columns, encoded, in_g1, self.constraints), encoded, classes, in_g1

    def _kept(self, training: Training) -> list[Hashable]:
        names = [self.keep] if isinstance(self.keep, str) else self.keep
        kept = [find_name(name, training.columns.center.index, "variable") for name in names]
        for name in kept:
            if why := training.columns.aside.get(name):
                raise DataError(f"Column {name!r} cannot be kept: {why}.")
        return list(dict.fromkeys(kept))

    def _stage1_model(self, training: Training) -> pyo.ConcreteModel:
        kept, m = self._kept(training), training.z.shape[1]
        count = m if self.n_variables is None else self.n_variables
        least, most = max(len(kept), 1), len(training.columns.center)
        if not isinstance(count, int | np.integer) or not least <= count <= most:
            raise DataError(f"n_variables must be a whole number from {least} to {most}.")
        count = min(int(count), m)
        if count * self.epsilon > 1:
            raise DataError(f"epsilon is too large: {count} weights of that size exceed 1.")
        return training.model(models.Overlap(self.epsilon), models.L1(self.epsilon, count, kept))

    def _stage2(self, overlap: Training, stage1: Rule, costs: tuple[float, float]) -> Rule | None:
        if len(overlap.rows) == 0:
            return None
        kept, names = self._kept(overlap), list(overlap.z.columns)
        selected = [name for name in names if abs(stage1.weights[name]) > self.epsilon / 2]
        normalization: Normalization = models.L1Ball()
        if self.scale == "none" or kept or self.constraints is not None:
            normalization = models.L1(self.epsilon, keep=kept, at_most=True, among=selected)
        else:
            overlap = overlap.only(selected)
        search = FewestErrors(
            overlap, normalization, self.epsilon, costs, self._solve, self.time_limit or np.inf
        )
        return search.rule(stage1.weights)

    def _solve(self, model: pyo.ConcreteModel) -> Outcome:
        return models.solve(model, self.solver, effort=self.effort, time_limit=self.time_limit)

    def _band(self, stage1: Rule, scores: np.ndarray, in_g1: np.ndarray) -> tuple[float, float]:
        """[d − s, d + s − ε], checked against the scores that the weights really give."""
        d, s = stage1.cutoff, stage1.objective
        low = min(d - s, scores[in_g1].min())
        high = max(d + s - self.epsilon, scores[~in_g1].max())
        excess = (high - low + self.epsilon) / 2 - s
        if max(excess / (1 + abs(s)), abs(stage1.weights.abs().sum() - 1)) > 1e-6:
            raise SolveError(
                f"The answer of {stage1.route} to stage 1 breaks the model's constraints. "
                "Use scale='std', or solver='auto'."
            )
        return float(low), float(high)

    def _decide(self, z: pd.DataFrame) -> np.ndarray:
        scores = self.stage1_.score(z)
        first = scores - self.stage1_.threshold
        if self.stage2_ is None:
            return first
        second = self.stage2_.score(z) - self.stage2_.threshold
        return np.where(_inside(self.band_, scores), second, first)


def _inside(band: tuple[float, float], scores: np.ndarray) -> np.ndarray:
    low, high = band
    edge = _EDGE + 1e-13 * max(abs(low), abs(high))
    return (low - edge <= scores) & (scores <= high + edge) & (low - edge <= high)


def _remarks(stage1: Rule, stage2: Rule | None) -> list[str]:
    notes = []
    for number, rule in enumerate([stage1, stage2], 1):
        if rule is not None and not rule.optimal:
            notes.append(
                f"Stage {number} stopped before a proof: it reached {rule.objective:.6g}, and no "
                f"rule is below {rule.bound:.6g}. More effort or time may close the gap."
            )
        if rule is not None and rule.note:
            notes.append(f"Stage {number}: {rule.note}")
    return notes
