"""What a reader should know about the data before trusting a study of them."""

import numpy as np
import pandas as pd

from deada.estimators.two_stage import DEADA

_CONDITION = 30  # the usual mark of near dependence, on standardised columns


def data_cautions(fit: DEADA, X: pd.DataFrame, from_dea: bool) -> list[str]:
    z = fit.columns_.encode(X)[fit.columns_.used]
    (n, m), notes = z.shape, []
    if from_dea and n < 3 * X.shape[1]:
        notes.append(
            f"With {n} units for {X.shape[1]} inputs and outputs, DEA finds many efficient for "
            f"lack of peers. The usual advice is at least {3 * X.shape[1]} units."
        )
    if (smallest := int(fit.groups_.value_counts().min())) <= m:
        notes.append(
            f"One group has only {smallest} units for {m} variables, so the rule is fragile."
        )
    if 1 < m < n:
        _, sizes, directions = np.linalg.svd((z - z.mean()) / z.std(), full_matrices=False)
        if sizes[0] > _CONDITION * sizes[-1]:
            loading = np.abs(directions[-1])
            names = ", ".join(repr(name) for name in z.columns[loading > 0.2 * loading.max()])
            notes.append(
                f"The columns {names} are nearly dependent. They can draw the weight and make s* "
                "small whatever the labels, so judge s* against its value under shuffled labels."
            )
    return notes
