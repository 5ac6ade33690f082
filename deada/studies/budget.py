"""How many noisy draws a study can afford. It is reckoned, not timed, so every machine agrees."""

from deada.estimators.two_stage import DEADA

SECONDS = 30.0  # of one core, for each kind of noise at an effort of 1
_FEWEST = 32


def seconds_per_solve(fit: DEADA, draws: str) -> float:
    n, m = len(fit.zone_), len(fit.columns_.used)
    if fit.stage1_.route != "kernel":
        return 0.02 + 4e-7 * n * m * 2 ** min(m, 14)
    # Noise can make separable groups overlap, and then each sign pattern needs its LP.
    patterns = 2**m if fit.stage2_ is not None or (m <= 12 and draws == "independent") else m
    if draws == "shared":
        return 1e-8 * patterns + 2.5e-8 * n * m
    return 6e-9 * patterns * m * m + 1e-7 * n * m


def affordable(fit: DEADA, draws: str, wanted: int, solves_each: int, effort: float) -> int:
    """`wanted` samples, or that halved until they fit the budget; 0 if too few would be left."""
    cost = solves_each * seconds_per_solve(fit, draws)
    while wanted >= _FEWEST and wanted * cost > SECONDS * effort:
        wanted //= 2
    return wanted if wanted >= _FEWEST else 0
