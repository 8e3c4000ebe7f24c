"""What a reader needs to repeat the analysis."""

from __future__ import annotations

import numpy
import scipy

from reportgen.document.blocks import Verbatim
from reportgen.report.context import Context, Item
from reportgen.report.rscript import r_script
from reportgen.version import __version__


def build(context: Context) -> list[Item]:
    versions = {"reportgen": __version__, "numpy": numpy.__version__, "scipy": scipy.__version__}
    settings = {**context.job.public_params, **({"as_of": context.job.as_of.isoformat()} if context.job.dated else {})}
    return [
        context.paragraph("appendix.origin", data=context.analysis.data, versions=versions, settings=settings),
        Verbatim(context.job.analysis_text.strip(), "spec", "yaml"),
        context.paragraph("appendix.script"),
        Verbatim(r_script(context.job, context.analysis, printed=True).strip(), "r_script", "r"),
    ]
