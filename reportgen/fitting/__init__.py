"""Fitting candidates to rows: estimates, tests, intervals and out-of-fold predictions, with R's numbers."""

from reportgen.fitting.anova import anova
from reportgen.fitting.candidates import check_responses, fit, fit_all
from reportgen.fitting.cross_validation import cross_validate
from reportgen.fitting.folds import Folds, OutOfFold
from reportgen.fitting.intervals import contrast_limits
from reportgen.fitting.model import Fit
from reportgen.fitting.nested import compare_nested
from reportgen.fitting.refitting import refit
from reportgen.fitting.summary import summarize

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
