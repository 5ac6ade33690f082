"""Re-solves on new data, from the nodes that a first search closed.

Those nodes cover every pattern, and their multipliers bound them on any data. So a re-solve starts
from that `Frontier`, and touches only the nodes that could still win.
"""

import numpy as np

from deada.models.solving.kernel.bounds import lower_bounds
from deada.models.solving.kernel.simplex import inline, jit
from deada.models.solving.kernel.tree import (
    LANES,
    Best,
    Choices,
    Data,
    Frontier,
    Work,
    copy,
    enter,
    search,
    threshold,
)


@jit
def bound_box(
    choices: Choices, frontier: Frontier, box: np.ndarray, batch: Data, w: Work, screen: np.ndarray
) -> None:
    """Bound each node over a whole box of Params, in the last column of `screen`."""
    load(batch, box, 0, LANES)
    for node in range(len(screen)):
        _screen(choices, frontier, node, batch, w, screen, True)


@jit
def resolve(
    choices: Choices,
    frontier: Frontier,
    params: np.ndarray,
    batch: Data,
    w: Work,
    screen: np.ndarray,
    floor: np.ndarray,
    screened: np.ndarray,
    starts: np.ndarray,
    best: Best,
    unrecorded: Frontier,
    budget: float,
) -> None:
    """Solve for each row of `params`, the last winner's node first.

    A node is skipped on its `floor` for the whole batch, or else on its `screen` for this row,
    which is worked out for all lanes when first needed. `starts` holds each node's latest basis.
    """
    winner, loaded = 0, -1
    for t in range(len(params)):
        load(w.data, params, t, 1)
        first = t - t % LANES
        left, favourite, to_beat = budget, winner, np.inf
        for turn in range(-1, len(floor)):
            node = favourite if turn < 0 else turn
            if turn >= 0:
                if floor[node] >= to_beat or node == favourite:
                    continue
                if screened[node] != first:
                    if loaded != first:
                        load(batch, params, first, LANES)
                    _screen(choices, frontier, node, batch, w, screen, False)
                    loaded = screened[node] = first
                if screen[node, t - first] >= to_beat:
                    continue
            copy(frontier.pattern[node], w.stack[0])
            copy(starts[node], w.vertex.held)
            left = search(choices, w, best, t, unrecorded, False, left)
            if left < 0:
                break
            copy(w.vertex.held, starts[node])
            if best.objective[t] < to_beat:
                winner, to_beat = node, threshold(best.objective[t])
        best.proven[t] = left >= 0


@inline
def _screen(
    choices: Choices,
    frontier: Frontier,
    node: int,
    batch: Data,
    w: Work,
    screen: np.ndarray,
    is_box: bool,
) -> None:
    enter(choices, frontier.pattern[node], w.lp)
    held, y, is_ray = frontier.held[node], frontier.y[node], frontier.is_ray[node]
    lower_bounds(
        batch.lps, LANES, w.lp, choices.norm, held, y, is_ray, w.scratch, screen[node], is_box
    )


@inline
def load(data: Data, params: np.ndarray, first: int, lanes: int) -> None:
    """Fill the lanes from rows `first` onward of `params`, repeating the last row at the end."""
    for t in range(lanes):
        row = params[min(first + t, len(params) - 1)]
        for k in range(len(data.slots)):
            number = data.base[k]
            for entry in range(data.starts[k], data.starts[k + 1]):
                number += data.factors[entry] * row[data.sources[entry]]
            data.numbers[data.slots[k], t] = number
