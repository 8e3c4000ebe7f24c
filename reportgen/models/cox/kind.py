"""Cox's model as a kind: any formula with `Surv()` on its left."""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import log

from reportgen.arrays import Floats
from reportgen.candidates import Candidate
from reportgen.errors import InputError, blame
from reportgen.formula import Call, Name, String, deparse, quote_name
from reportgen.metrics.targets import Target
from reportgen.models.cox import sections
from reportgen.models.cox.checks import diagnose
from reportgen.models.cox.curves import kaplan_meier
from reportgen.models.cox.fit import CoxFit, analysis_of_deviance, compare_nested, fit_cox, risk_set_terms
from reportgen.models.cox.outcome import cluster_of, strata_of, time_and_status
from reportgen.models.cox.printout import summary_text
from reportgen.models.cox.results import CoxResult, CoxStatistics
from reportgen.models.kind import ModelKind, described
from reportgen.report.meaning.events import is_clause, known_event
from reportgen.resampling.folds import Folds
from reportgen.results.model import RCall
from reportgen.spec.keys import Spec
from reportgen.spec.keys.model import REFIT_KEYS
from reportgen.table import Table

# A label with these describes the column, and does not name what happened.
_NO_EVENT = re.compile(r"status|censor|indicat|event|outcome|surviv|alive|observ|flag|code|[=(/:\d]|\bor\b|ed\b", re.I)


class Cox(ModelKind[CoxFit]):
    noun = "a Cox model"
    options = frozenset({"std_errors", "impute", *REFIT_KEYS})
    special_terms = frozenset({"strata", "cluster"})
    sections = sections.SECTIONS
    main_figures = ("kaplan_meier",)

    fit = staticmethod(fit_cox)
    check = staticmethod(diagnose)
    term_tests = staticmethod(analysis_of_deviance)
    nested_test = staticmethod(compare_nested)

    def refuse_unsupported(self, candidate: Candidate) -> None:
        super().refuse_unsupported(candidate)
        if candidate.options.std_errors in ("HC1", "HC2"):
            raise InputError('is for linear models. For a Cox model, write "robust".', (*candidate.key, "std_errors"))
        with blame(*candidate.key):
            time_and_status(candidate.formula)
            cluster_of(candidate)
            if any(call.keywords for call in candidate.formula.specials):
                raise InputError("has a named argument in strata() or cluster(). Give them only columns.")

    def fit_all(self, candidates: Sequence[Candidate], rows: Table, folds: Folds | None) -> list[CoxFit]:
        for candidate in candidates:
            if risk_set_terms(candidate) != risk_set_terms(candidates[0]):
                problem = f'has another Surv() or other strata than "{candidates[0].name}", so they cannot compete.'
                raise InputError(f'{problem} To set them side by side, write "evaluation: none".', candidate.key)
        return super().fit_all(candidates, rows, folds)

    def target(self, fit: CoxFit, rows: Table, threshold: float) -> Target:
        return fit.outcome.read(rows)

    def summarize(self, fit: CoxFit, spec: Spec, *, reported: bool) -> CoxResult:
        candidate, confidence = fit.candidate, spec.report.confidence
        coefficients, statistics = fit.tidy(confidence)[1:], _statistics(fit)
        std_errors, options, cluster, clusters = "classical", {}, cluster_of(candidate), None
        if cluster is not None and fit.clusters is not None:
            std_errors, clusters = "cluster", int(fit.clusters.max()) + 1
            options = {"cluster": quote_name(candidate.cluster)} if candidate.cluster else {}
        elif fit.clusters is not None:
            std_errors, options = "HC0", {"robust": "TRUE"}
        call = RCall("survival", "coxph", options)
        return CoxResult(
            **described(candidate, family="cox", cluster=candidate.cluster or (cluster and deparse(cluster))),
            kind="cox",
            link="log",
            std_errors=std_errors,
            clusters=clusters,
            summary=summary_text(fit, call, coefficients, statistics, confidence),
            coefficients=coefficients,
            fit=statistics,
            r_call=call,
            scale="Relative hazard",
            event_name=_event_name(candidate, spec),
            strata=tuple(map(deparse, strata_of(candidate.formula))),
            kaplan_meier=kaplan_meier(fit, spec.report.focus, confidence) if reported else None,
        )

    def augment(self, fit: CoxFit) -> dict[str, Floats]:
        martingale = fit.likelihood.martingale_residuals()[fit.likelihood.sets.order.argsort()]
        return {"fitted": fit.predict(fit.table), "martingale": martingale}


def _event_name(candidate: Candidate, spec: Spec) -> str | None:
    """As in "death": from the status's label or name, or from the value that it is compared with."""
    match time_and_status(candidate.formula)[1]:
        case Name(name):
            label = getattr(spec.variables.get(name), "label", None) or name
            if label != name and not (known_event(label) or is_clause(label) or _NO_EVENT.search(label)):
                return label
        case Call("==", (_, String(value))):
            label = value
        case _:
            return None
    event = known_event(label)
    return event.name if event and event.form == "noun" and event.name != "survival" else None


def _statistics(fit: CoxFit) -> CoxStatistics:
    """As in R, the BIC counts events, not rows."""
    deviance = -2 * fit.likelihood.value
    concordance, std_error = fit.target.concordance(fit.predict(fit.table), fit.clusters)
    return CoxStatistics(
        n=fit.n,
        rank=len(fit.columns),
        df_residual=fit.df_residual,
        aic=deviance + 2 * fit.df_model,
        bic=deviance + log(fit.events) * fit.df_model,
        deviance=deviance,
        null_deviance=-2 * fit.null.value,
        dispersion=1.0,
        log_likelihood=fit.likelihood.value,
        events=fit.events,
        concordance=concordance,
        concordance_std_error=std_error,
    )


KIND = Cox()
