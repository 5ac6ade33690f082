"""A study's results as tables, and as the record in results.json."""

from typing import Any

import numpy as np
import pandas as pd

import deada
from deada.estimators.rule import Rule
from deada.report.formats import ids, named
from deada.studies import Study

FORMAT = 1


def stages(study: Study) -> dict[str, Rule]:
    both = {"stage1": study.classifier.stage1_, "stage2": study.classifier.stage2_}
    return {name: rule for name, rule in both.items() if rule is not None}


def tables(study: Study) -> dict[str, pd.DataFrame]:
    """Each table, under the name of its CSV file."""
    fit = study.classifier
    weights: dict[str, pd.Series] = {}
    for name, rule in stages(study).items():
        weights |= {name: rule.weights, f"{name}_raw": rule.raw_weights}
    scores = pd.DataFrame({"score": fit.scores_, "zone": fit.zone_}).assign(
        group=np.where(fit.groups_, *study.groups),
        predicted=np.where(fit.predicted_, *study.groups),
    )
    found = {"weights": pd.DataFrame(weights).rename_axis("variable"), "scores": scores}
    if (efficiency := study.efficiency) is not None:
        found["efficiency"] = efficiency.summary()
        found |= {"slacks": efficiency.slacks, "targets": efficiency.targets}
    return found | {f"sobol_{kind}": result.indices for kind, result in study.sobol.items()}


def record(study: Study) -> dict[str, Any]:
    fit = study.classifier
    return {
        "format": FORMAT,
        "deada": deada.__version__,
        "title": study.title,
        "units": len(fit.groups_),
        "groups": study.groups,
        "efficient": None if study.efficiency is None else ids(study.efficiency.efficient),
        "overlap": fit.overlap_,
        "band": fit.band_,
        "in_overlap": ids(fit.zone_ == "overlap"),
        "misclassified": ids(fit.groups_ != fit.predicted_),
        "stage1": _rule(fit.stage1_),
        "stage2": fit.stage2_ and _rule(fit.stage2_),
        "sobol": {
            kind: {name: named(column) for name, column in result.indices.items()}
            | {name: getattr(result, name) for name in ("n", "mean", "sd", "routes")}
            for kind, result in study.sobol.items()
        },
        "notes": study.notes,
        "options": study.options,
    }


def _rule(rule: Rule) -> dict[str, Any]:
    plain = (
        "objective",
        "bound",
        "optimal",
        "route",
        "reason",
        "cutoff",
        "threshold",
        "raw_threshold",
    )
    weights = {"weights": named(rule.weights), "raw_weights": named(rule.raw_weights)}
    return {name: getattr(rule, name) for name in plain} | weights
