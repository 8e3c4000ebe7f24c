"""What becomes of the standard errors and the tests of terms once a failed assumption is allowed for."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.models.glm import Fit
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.spec.keys import Cluster
from reportgen.table import Column

_MATERIAL = 1.15  # standard errors that differ by less than this leave the intervals standing
_CLUSTER = " cluster"  # names are trimmed when read, so no column of the user's has this one


def robust(fit: Fit, cluster: Column | None = None, kind: str = "HC3") -> Fit:
    """The same fit with clustered standard errors, or else with robust ones of this `kind`."""
    errors = kind if cluster is None else Cluster(cluster=_CLUSTER.strip())
    candidate = replace(fit.candidate, options=fit.candidate.options.model_copy(update={"std_errors": errors}))
    problem = fit.problem
    if cluster is not None:
        candidate = replace(candidate, cluster=_CLUSTER)
        problem = replace(problem, table=problem.table.assign({_CLUSTER: cluster}))
    return Fit(replace(problem, candidate=candidate), fit.estimate)


def consequences(evidence: Evidence, corrected: Fit) -> dict[str, Any]:
    """The range of the corrected errors over the model's own, and new tests of each term with all that contain it."""
    fit, level = evidence.fit, 1 - evidence.spec.report.confidence
    ratios = corrected.coefficient_errors / fit.coefficient_errors
    ratios = ratios[np.isfinite(ratios) & (ratios > 1e-6) & ((fit.design.assign > 0) | ~evidence.terms.any())]
    ends = [float(ratios.min()), float(ratios.max())] if len(ratios) else None
    if ends and ends[0] > 1 / _MATERIAL and ends[1] < _MATERIAL:
        return {"ratios": ends, "unclear": {}, "harmless": True}
    columns, p_values, unclear = [set(term.columns) for term in fit.design.formula.terms], {}, {}
    for place, label in enumerate(fit.edf):
        own = np.array([False, *(columns[place] <= other for other in columns)])[fit.design.assign] & fit.kept
        if own.any() and columns.index(columns[place]) == place:
            p_values[label] = corrected.joint_test(own)[2]
            if fit.joint_test(own)[2] < level <= p_values[label]:
                unclear[label] = p_values[label]
    return {"ratios": ends, "unclear": unclear, "p_values": p_values, "harmless": False}
