"""A plot of any columns: `plot`."""

from __future__ import annotations

from reportgen.analyses.kind import AnalysisKind
from reportgen.analyses.plot.chapter import chapter
from reportgen.analyses.plot.choices import needs
from reportgen.analyses.plot.ggplot import r_code
from reportgen.analyses.plot.layers import draw
from reportgen.analyses.plot.result import PlotSummary, Plotted
from reportgen.analyses.plot.rows import arrange
from reportgen.data import Dataset
from reportgen.spec.keys import Spec


def run(spec: Spec, dataset: Dataset) -> Plotted:
    assert spec.plot
    confidence = spec.report.confidence
    layout, rows, lost = arrange(spec, dataset)
    drawing = draw(spec.plot, layout, rows, confidence)
    summary = PlotSummary(layout.kind, len(rows), lost, tuple(drawing.lines), tuple(drawing.correlations))
    return Plotted(data=dataset.summary, confidence=confidence, plot=summary, layout=layout, drawing=drawing)


KIND = AnalysisKind(needs, run, chapter, r_code)
