"""A study's findings in plain sentences."""

import pandas as pd

from deada.report.formats import to_text
from deada.sensitivity import SobolResult
from deada.studies import Study

_MEANING = {
    "shared": "If a variable is off by the same factor everywhere (shared noise)",
    "independent": "If every value has its own error (independent noise)",
}


def findings(study: Study) -> list[str]:
    fit, (g1, g2) = study.classifier, study.groups
    n, n1, inside = len(fit.groups_), fit.groups_.sum(), (fit.zone_ == "overlap").sum()
    if study.efficiency is None:
        lines = [f"Of {n} units, {n1} are “{g1}” and {n - n1} are “{g2}”."]
    else:
        lines = [f"{n1} of {n} units are efficient (additive DEA, variable returns)."]

    stage1 = f"s* = {fit.overlap_:.4g}" + ("" if fit.stage1_.optimal else " (not proven least)")
    if fit.stage2_ is None:
        lines.append(f"The groups do not overlap: {stage1}, and one rule classifies every unit.")
    else:
        proof = "the fewest possible"
        if not fit.stage2_.optimal:
            proof = f"the fewest found (no rule is below {fit.stage2_.bound:g})"
        lines.append(
            f"The groups overlap: {stage1}, with {inside} units in the band. "
            f"Stage 2 misclassifies {fit.stage2_.objective:g} of them, {proof}."
        )
    return lines + [f"{_MEANING[kind]}, {_leaders(each)}." for kind, each in study.sobol.items()]


def _leaders(result: SobolResult) -> str:
    clear = result.indices["S1"].drop(result.unclear).nlargest(3)
    if clear.empty:
        return "no variable's share of the variance of s* can be told from 0: use more samples"
    shares = ", ".join(f"{name} ({share:.0%})" for name, share in clear.items())
    return f"the largest shares of the variance of s* are those of {shares}"


def summary(study: Study) -> str:
    """The findings, then the indices, then the notes: short enough for a terminal."""
    parts = ["\n".join([study.title, *findings(study)])]
    if study.sobol:
        columns = {
            f"{kind} {index}": result.indices[index]
            for kind, result in study.sobol.items()
            for index in ("S1", "ST")
        }
        parts.append(to_text(pd.DataFrame(columns).rename_axis("Sobol' indices")))
    if study.notes:
        parts.append("\n".join(f"Note: {note}" for note in study.notes))
    return "\n\n".join(parts)
