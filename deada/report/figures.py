"""A study's figures."""

import io
import warnings

import matplotlib
from matplotlib.figure import Figure

from deada.plots import plot_hit_rates, plot_periods, plot_scores
from deada.studies.result import Findings, Panel, Study


def figures(study: Findings) -> dict[str, Figure]:
    if isinstance(study, Panel):
        return {"periods": plot_periods(study.indices)} if len(study.indices) else {}
    assert isinstance(study, Study)
    found = {"scores": plot_scores(study.classifier, study.groups)}
    if study.comparison is not None:
        found["comparison"] = plot_hit_rates(study.comparison)
    for kind, result in study.sobol.items():
        found |= {f"sobol_{kind}": result.plot(), f"convergence_{kind}": result.plot_convergence()}
    if study.uncertainty is not None:
        found["overlap"] = study.uncertainty.plot()
        if len(study.uncertainty.fragile()):
            found["flips"] = study.uncertainty.plot_flips()
    if study.rankings is not None:
        found["rankings"] = study.rankings.plot()
    return found


def render(figure: Figure, kind: str, name: str) -> bytes:
    """SVG or PDF with no date in it. An SVG keeps its text as text, in any script."""
    buffer = io.BytesIO()
    blank = ["Creator", "Date", "Format", "Type"] if kind == "svg" else ["CreationDate"]
    settings = matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": name})
    with settings, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(buffer, format=kind, metadata=dict.fromkeys(blank), dpi=200)
    figure.set_layout_engine("none")  # it is laid out now, which is most of the work
    return buffer.getvalue()
