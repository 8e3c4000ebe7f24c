"""The R script draws what the report drew."""

from pathlib import Path

import numpy as np
import pytest

from reportgen.document.plots import Bars, Line, Points
from tests.rscript.running import in_r, needs_r

ROWS = str(Path(__file__).parent / "rows.csv")
# Each plot, the marks to compare, and the layer and column in which ggplot2 has their heights.
CASES = [
    ({"x": "x", "fill": "h", "bins": 7}, Bars, 1, "ymax"),
    ({"x": "x", "log": "x", "position": "percent", "facet": "g"}, Bars, 1, "ymax"),
    ({"x": "day"}, Bars, 1, "ymax"),
    ({"x": "g", "fill": "h", "weights": "w", "position": "percent"}, Bars, 1, "ymax"),
    ({"x": "g", "y": "y", "kind": "bar", "fill": "h", "weights": "w"}, Bars, 1, "ymax"),
    ({"x": "g", "y": "y", "position": "percent", "facet": "h"}, Bars, 1, "ymax"),
    ({"x": "y", "y": "factor(w)", "color": "h"}, Bars, 1, "upper"),
    ({"y": "y", "kind": "box"}, Bars, 1, "upper"),
    ({"x": "g", "y": "y", "kind": "means", "color": "h"}, Points, 1, "y"),
    ({"x": "log(x - 4)", "y": "y", "color": "h", "line": "smooth"}, Line, 2, "y"),
    ({"x": "x", "y": "won", "color": "y", "line": "logistic"}, Line, 2, "y"),
    ({"x": "day", "y": "y", "facet": ["g", "h"]}, Line, 1, "y"),
    ({"x": "y", "kind": "qq", "color": "g"}, Line, 2, "y"),
]


@needs_r
@pytest.mark.parametrize(("plot", "mark", "layer", "column"), CASES)
def test_ggplot2_finds_the_same_heights(analyse, tmp_path, plot, mark, layer, column):
    (tmp_path / "rows.csv").write_bytes(Path(ROWS).read_bytes())
    marks = [one for panel in analyse({"data": ROWS, "plot": plot}).drawing.panels for one in panel]
    heights = np.concatenate([getattr(one, "y_end", one.y) for one in marks if isinstance(one, mark)])
    found = f"with(layer_data(figure, {layer}), {column}{'[ymax > ymin]' if column == 'ymax' else ''})"
    theirs = in_r({"data": "rows.csv", "plot": plot}, found, tmp_path)
    np.testing.assert_allclose(np.sort(heights), np.sort(theirs), rtol=1e-5)
