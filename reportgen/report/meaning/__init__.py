"""What the model means, in the user's labels and units."""

from __future__ import annotations

from reportgen.document.text import Text
from reportgen.report.context import Context
from reportgen.report.meaning.answer import answer
from reportgen.report.meaning.phrases import Phrases

MAIN_FIGURES = ("fit", "effects", "coefficient_plot")


def headline(context: Context) -> list[Text]:
    """The answer. It has no sentences for a kind of model that words itself."""
    return answer(Phrases(context)).sentences
