"""The report: one HTML file that needs nothing else."""

import io
import warnings

import matplotlib
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.figure import Figure

import deada
from deada.plots import plot_scores
from deada.report.findings import findings
from deada.report.tables import stages, tables
from deada.studies import Study


def page(study: Study) -> str:
    environment = Environment(
        loader=PackageLoader("deada.report", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = lambda value, form=".4g": f"{value:z{form}}".replace("-", "−")
    return environment.get_template("report.html").render(
        study=study,
        fit=study.classifier,
        findings=findings(study),
        stages=stages(study),
        tables=tables(study),
        scores=_svg(plot_scores(study.classifier, study.groups), "scores"),
        bars={kind: _svg(result.plot(), kind) for kind, result in study.sobol.items()},
        version=deada.__version__,
    )


def _svg(figure: Figure, name: str) -> Markup:
    """The figure with its text left as text, which the browser can set in any script."""
    buffer = io.StringIO()
    blank = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    settings = matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": name})
    with settings, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(buffer, format="svg", metadata=blank)
    return Markup("<svg" + buffer.getvalue().split("<svg", 1)[1])
