"""What becomes of the standard errors and the tests of terms once a failed assumption is allowed for."""

from __future__ import annotations

from dataclasses import replace
from math import isinf

import numpy as np

from reportgen.arrays import Floats
from reportgen.models.glm import Fit
from reportgen.models.glm.anova import wald_tests
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.spec.keys import Cluster
from reportgen.table import Column
from reportgen.tails import f_tail

_CLUSTER = " cluster"  # names are trimmed when read, so no column of the user's has this one


def robust(fit: Fit, cluster: Column | None = None) -> Fit:
    """The same fit with clustered standard errors, or else with HC3 ones."""
    errors = "HC3" if cluster is None else Cluster(cluster=_CLUSTER.strip())
    candidate = replace(fit.candidate, options=fit.candidate.options.model_copy(update={"std_errors": errors}))
    problem = fit.problem
    if cluster is not None:
        candidate = replace(candidate, cluster=_CLUSTER)
        problem = replace(problem, table=problem.table.assign({_CLUSTER: cluster}))
    return Fit(replace(problem, candidate=candidate), fit.estimate)


def widening(evidence: Evidence, ratios: Floats) -> float:
    """The largest of these ratios of errors among the slopes; or the farthest from 1, if none is a tenth over it."""
    ratios = ratios[evidence.interpreted if evidence.interpreted.any() else evidence.fit.kept]
    ratios = ratios[ratios > 1e-6]
    if not len(ratios):
        return 1.0
    return float(ratios.max() if ratios.max() >= 1.1 else ratios[np.argmax(np.abs(np.log(ratios)))])


def consequences(evidence: Evidence, corrected: Fit, dispersion: float = 1.0) -> dict[str, object]:
    """The range of the corrected errors over the model's own, and the new p-value of each term that is then unclear."""
    fit, level = evidence.fit, 1 - evidence.spec.report.confidence
    ratios = corrected.coefficient_errors / fit.coefficient_errors * np.sqrt(dispersion)
    ratios = ratios[np.isfinite(ratios) & (ratios > 1e-6)]
    df, unclear = fit.df_residual if dispersion > 1 else corrected.df_test, {}
    for before, after in zip(wald_tests(fit), wald_tests(corrected), strict=True):
        if before.p_value < level:
            statistic = after.statistic / after.df if isinf(corrected.df_test) else after.statistic
            if (p_value := f_tail(statistic / dispersion, after.df, df)) >= level:
                unclear[before.term] = p_value
    return {"ratios": [float(ratios.min()), float(ratios.max())] if len(ratios) else None, "unclear": unclear}
