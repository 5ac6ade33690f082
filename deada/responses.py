"""Joins a model over scaled data to the sensitivity layer, which works in the user's units."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from deada.estimators.training import Training
from deada.models.solving.engine import Resolver
from deada.sensitivity.response import Evaluation, Response


@dataclass(frozen=True)
class _Optimum:
    """Picks each table's cells in the model's order, scales them as the first table was, solves."""

    resolver: Resolver
    cells: np.ndarray
    center: np.ndarray
    scale: np.ndarray

    def __call__(self, tables: np.ndarray) -> Evaluation:
        z = tables.reshape(len(tables), -1).take(self.cells, axis=1)
        z -= self.center
        z /= self.scale
        batch = self.resolver(z)
        return Evaluation(batch.objective, batch.routes)


def table_response(
    resolver: Resolver, training: Training, encoded: pd.DataFrame, output: str
) -> Response:
    """The optimum of `resolver`, whose Params are `training.z`, as a function of `encoded`."""
    x, columns = encoded.to_numpy(), training.columns
    used = encoded.columns.get_indexer(training.variables)
    cells = (training.rows[:, None] * x.shape[1] + used).ravel()
    center, scale = (
        np.tile(each.to_numpy()[used], len(x)) for each in (columns.center, columns.scale)
    )
    return Response(
        evaluate=_Optimum(resolver, cells, center, scale),
        nominal=x,
        factors=list(encoded.columns),
        factor_of=np.broadcast_to(np.arange(x.shape[1]), x.shape),
        exact=np.broadcast_to(np.isin(x, [0, 1]).all(axis=0), x.shape),
        output=output,
        thread_safe=resolver.thread_safe,
        rows=encoded.index,
    )
