"""Least squares with absorbed factors as a kind. The kind with instruments extends it."""

from __future__ import annotations

from dataclasses import replace
from math import log, nan, sqrt
from typing import ClassVar

import numpy as np

from reportgen.arrays import Floats
from reportgen.candidates import Candidate
from reportgen.errors import InputError
from reportgen.metrics.targets import NumberTarget, Target
from reportgen.models import glm
from reportgen.models.glm.distributions import normal_log_likelihood
from reportgen.models.glm.summary import standard_units
from reportgen.models.kind import ModelKind, described
from reportgen.models.panel import sections
from reportgen.models.panel.checks import diagnose
from reportgen.models.panel.fit import PanelFit, fit_panel
from reportgen.models.panel.joint_tests import joint_test
from reportgen.models.panel.printout import r_call, summary_text
from reportgen.models.panel.results import PanelResult, PanelStatistics
from reportgen.results.model import Anova, NestedTest
from reportgen.spec.keys import Spec
from reportgen.table import Table
from reportgen.tails import ratio


class FixedEffects(ModelKind[PanelFit]):
    name: ClassVar[str] = "fixed_effects"
    noun = "least squares with absorbed factors"
    options = frozenset({"absorb", "instruments", "weights", "std_errors"})
    sections = sections.SECTIONS

    fit = staticmethod(fit_panel)
    check = staticmethod(diagnose)
    refuse_bad_responses = staticmethod(glm.check_responses)

    def refuse_unsupported(self, candidate: Candidate) -> None:
        super().refuse_unsupported(candidate)
        if candidate.response in candidate.absorbed:
            raise InputError("names the response. Name the columns that group the rows.", (*candidate.key, "absorb"))

    def augment(self, fit: PanelFit) -> dict[str, Floats]:
        return {"fitted": fit.linear, "response": fit.problem.y - fit.linear}

    def target(self, fit: PanelFit, rows: Table, threshold: float) -> Target:
        return NumberTarget(fit.problem.left_side.observed(rows), None)

    @np.errstate(divide="ignore", invalid="ignore")
    def summarize(self, fit: PanelFit, spec: Spec, *, reported: bool) -> PanelResult:
        candidate, confidence = fit.candidate, spec.report.confidence
        stages = tuple(fit.stages.first_stages(confidence)) if fit.stages else ()
        rows = fit.tidy(confidence)
        if spec.wants_standardized:
            scaled = (fit.coefficients * standard_units(fit.problem)).tolist()
            rows = tuple(replace(row, standardized=value) for row, value in zip(rows, scaled, strict=True))
        model = PanelResult(
            **described(candidate, fit.problem.left_side),
            kind=self.name,
            method=self.name.replace("_", " "),
            link="identity",
            std_errors=fit.core.errors.kind,
            clusters=fit.problem.clusters.count if fit.problem.clusters else None,
            df_test=fit.df_test,
            summary="",
            coefficients=rows[1:] if candidate.absorbed else rows,
            fit=_statistics(fit, min((stage.test.statistic for stage in stages), default=nan)),
            scale=fit.scale,
            r_call=r_call(fit),
            absorbed={name: len(fit.levels[name]) for name in candidate.absorbed},
            endogenous=fit.stages.endogenous if fit.stages else (),
            instruments=fit.stages.sources if fit.stages else (),
            first_stages=stages,
        )
        tests = tuple(joint_test(fit, name) for name in candidate.absorbed if reported)
        return replace(model, summary=summary_text(fit, model), absorbed_tests=tests)

    def term_tests(self, fit: PanelFit) -> Anova | None:
        return fit.term_tests() if fit.df_residual > 0 else None

    def nested_test(self, smaller: PanelFit, larger: PanelFit) -> NestedTest | None:
        """Where the larger adds terms, and nothing else differs."""
        own, other = (
            (one.formula.response, one.formula.offsets, one.weights, set(one.absorbed), one.instruments)
            for one in (smaller.candidate, larger.candidate)
        )
        terms = larger.design.formula.terms
        added = [number for number, term in enumerate(terms, 1) if term not in smaller.design.formula.terms]
        within = set(smaller.design.formula.terms) < set(terms) and smaller.df_model < larger.df_model
        if own != other or larger.stages or not within or not np.array_equal(smaller.table.rows, larger.table.rows):
            return None
        test = larger.core.test(np.isin(larger.design.assign, added))
        if test.df != larger.df_model - smaller.df_model:
            return None
        names = smaller.candidate.name, larger.candidate.name
        fall = smaller.core.solution.sse - larger.core.solution.sse
        method = "F" if larger.core.errors.kind == "classical" else "wald"
        return NestedTest(*names, method, test.df, test.df2, fall, test.statistic, test.p_value)


def _statistics(fit: PanelFit, first_stage_f: float) -> PanelStatistics:
    """As for the model with a column for every level, except that F tests only the coefficients that are shown."""
    core, problem = fit.core, fit.problem
    y, deviance = problem.target(), float(core.residuals @ core.residuals)
    total = float(problem.weigh(np.square(y - problem.intercept * np.average(y, weights=fit.weights))).sum())
    r_squared, df_null = 1 - ratio(deviance, total) if np.ptp(y) else nan, fit.n - problem.intercept
    likelihood = nan if fit.stages else normal_log_likelihood(deviance, fit.n, fit.weights)
    slopes, within = core.test(fit.design.assign > 0), nan
    if fit.absorber and core.solution.rank > 1 and fit.df_residual > 0:
        within = 1 - ratio(deviance, float(np.square(fit.centred(core.y)).sum()))
    return PanelStatistics(
        n=fit.n,
        rank=int(fit.df_model),
        df_residual=fit.df_residual,
        aic=2 * (fit.df_model + 1) - 2 * likelihood,
        bic=log(fit.n) * (fit.df_model + 1) - 2 * likelihood,
        deviance=deviance,
        null_deviance=total,
        dispersion=core.dispersion,
        sigma=sqrt(core.dispersion),
        r_squared=r_squared,
        adj_r_squared=1 - (1 - r_squared) * df_null / fit.df_residual if fit.df_residual > 0 else nan,
        f_statistic=slopes.statistic,
        f_p_value=slopes.p_value,
        f_df=slopes.df,
        df_null=df_null,
        log_likelihood=likelihood,
        within_r_squared=within,
        first_stage_f=first_stage_f,
    )


KIND = FixedEffects()
