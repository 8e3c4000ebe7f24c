"""Fitting candidates to rows: estimates, tests, intervals and out-of-fold predictions, with R's numbers."""

from reportgen.models.glm.anova import anova
from reportgen.models.glm.candidates import check_responses, fit, fit_all
from reportgen.models.glm.cross_validation import cross_validate
from reportgen.models.glm.intervals import contrast_limits
from reportgen.models.glm.model import Fit
from reportgen.models.glm.nested import compare_nested
from reportgen.models.glm.refitting import refit
from reportgen.models.glm.summary import summarize
from reportgen.resampling.folds import Folds, OutOfFold

__all__ = [
    "Fit",
    "Folds",
    "OutOfFold",
    "anova",
    "check_responses",
    "compare_nested",
    "contrast_limits",
    "cross_validate",
    "fit",
    "fit_all",
    "refit",
    "summarize",
]
