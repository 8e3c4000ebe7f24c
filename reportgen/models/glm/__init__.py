"""Fitting candidates to rows: estimates, tests and intervals, with R's numbers."""

from reportgen.models.glm.anova import anova
from reportgen.models.glm.candidates import check_responses, fit, fit_all
from reportgen.models.glm.intervals import contrast_limits
from reportgen.models.glm.model import Fit
from reportgen.models.glm.nested import compare_nested
from reportgen.models.glm.summary import summarize

__all__ = ["Fit", "anova", "check_responses", "compare_nested", "contrast_limits", "fit", "fit_all", "summarize"]
