"""One way to call scikit-learn and statsmodels models, deada's own, and plain functions."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression

from deada.models.errors import DataError, check_choice

_METHODS = {"probability": "predict_proba", "score": "decision_function", "prediction": "predict"}


class LogOdds(NamedTuple):
    """Linear log-odds: their value in each row, and their slope in each variable."""

    values: np.ndarray
    slopes: dict[Hashable, float]


class Predictor:
    """Gives a model tables with the user's columns, in the form that it was fitted on."""

    def __init__(self, model: Any, named: bool) -> None:
        """`named` says whether the user's table came with names, or as an array."""
        self.model, self.named = model, named
        self.is_statsmodels = hasattr(getattr(model, "model", None), "exog_names")
        self.classes = getattr(model, "classes_", None)
        if not hasattr(model, "predict") and not callable(model):
            raise DataError(f"Expected a fitted model or a function, not {type(model).__name__}.")

    def offers(self, output: str) -> bool:
        if self.is_statsmodels:
            return output != "score" or hasattr(self.model.model, "cdf")
        if not hasattr(self.model, "predict"):
            return output != "score"
        return hasattr(self.model, _METHODS[output])

    def __call__(self, output: str, table: pd.DataFrame) -> np.ndarray:
        """The model's "probability", "score" or "prediction" for each row."""
        try:
            values = np.asarray(self._method(output)(self.shaped(table)))
        except (ValueError, TypeError, LookupError) as error:
            raise DataError(f"The model cannot predict from this table: {error}") from error
        if values.shape[:1] != (len(table),) or values.ndim > 2:
            raise DataError(
                f"The model must give one result for each row, but for {len(table)} rows its "
                f"result has shape {values.shape}."
            )
        return values[:, 0] if values.shape[1:] == (1,) else values

    def target(self, output: str, label: Hashable) -> tuple[str, Callable[..., np.ndarray]]:
        """The name of one number for each row, and the function of a table that gives it."""
        check_choice("output", output, ["auto", *_METHODS])
        if output == "auto":
            is_classifier = self.classes is not None
            output = next(filter(self.offers, _METHODS)) if is_classifier else "prediction"
        if not self.offers(output):
            raise DataError(f"The model has no {_METHODS[output]}, so it gives no {output}.")
        if self.classes is None:
            return output, partial(self._column, output, label)
        classes = np.asarray(self.classes).tolist()
        if label is None and len(classes) != 2:
            raise DataError(f"The model has {len(classes)} classes: choose one with label=.")
        label = classes[1] if label is None else label
        check_choice("class", label, classes)
        return f"{output} of '{label}'", partial(self._of_class, output, classes, label)

    def log_odds(self, target: str, label: Any, table: pd.DataFrame) -> LogOdds | None:
        """Those of a probability from a plain two-class logit or LDA, and otherwise None."""
        model = self.model
        is_plain = type(model) in (LogisticRegression, LinearDiscriminantAnalysis)
        is_plain &= getattr(model, "multi_class", "") != "multinomial"  # which doubles the score
        if not (is_plain and target.startswith("probability") and len(model.classes_) == 2):
            return None
        sign = -1 if label is not None and label == model.classes_[0] else 1
        names = getattr(model, "feature_names_in_", table.columns) if self.named else table.columns
        slopes = dict(zip(names, sign * model.coef_[0], strict=True))
        return LogOdds(sign * self("score", table), slopes)

    def _of_class(self, output: str, classes: list, label: Any, table: pd.DataFrame) -> np.ndarray:
        values, k = self(output, table), classes.index(label)
        if output == "prediction":
            return (values == label).astype(float)
        if values.ndim == 2:
            return values[:, k]
        return -values if (k, len(classes)) == (0, 2) else values

    def _column(self, output: str, position: Any, table: pd.DataFrame) -> np.ndarray:
        values = self(output, table)
        if values.dtype.kind not in "biuf":
            raise DataError(f"The model must give numbers, not {values.dtype} values.")
        values = values.reshape(len(table), -1).astype(float, copy=False)
        width = values.shape[1]
        if position is None and width > 2:
            raise DataError(f"The model gives {width} columns: choose one's position with label=.")
        position = width - 1 if position is None else position
        check_choice("column of the model's result", position, range(width))
        return values[:, int(position)]

    def _method(self, output: str) -> Callable[[Any], Any]:
        if self.is_statsmodels:
            return partial(self.model.predict, **({"which": "linear"} if output == "score" else {}))
        if hasattr(self.model, "predict"):
            return getattr(self.model, _METHODS[output])
        return self.model

    def shaped(self, table: pd.DataFrame) -> Any:
        """The table as the model wants it: with its own names and order, or as an array."""
        if self.is_statsmodels:
            return self._exog(table)
        if (names := getattr(self.model, "feature_names_in_", None)) is not None:
            if not self.named:
                return table.set_axis(names, axis=1)
            names = list(names)
            return table[names] if list(table) != names and set(names) <= set(table) else table
        is_function = not hasattr(self.model, "predict")
        if self.named and (is_function or any(kind.kind not in "biuf" for kind in table.dtypes)):
            return table
        return table.to_numpy()

    def _exog(self, table: pd.DataFrame) -> Any:
        """statsmodels matches columns by position, and wants its constant among them."""
        model = self.model.model
        if getattr(model, "formula", None) is not None:
            return table
        names, constant = list(model.exog_names), model.data.const_idx
        given = set(names) <= set(table) or (len(names) == table.shape[1] and not self.named)
        variables = [name for k, name in enumerate(names) if given or k != constant]
        has_names = isinstance(model.data.orig_exog, pd.DataFrame)
        x = (table[variables] if self.named and has_names else table).to_numpy(float)
        if x.shape[1] == len(names) - 1 and constant is not None:
            return np.insert(x, constant, model.exog[0, constant], axis=1)
        return x
