"""A fitted model of any family, with its inference and its predictions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from typing import Any

import numpy as np

from reportgen import tails
from reportgen.arrays import Bools, Floats, Ints
from reportgen.models.glm.covariance import Covariance
from reportgen.models.glm.point_fit import PointFit
from reportgen.models.glm.prediction import interval_ends, linear_predictor, linear_variance
from reportgen.models.glm.smearing import Smearing
from reportgen.models.glm.statistics import fit_statistics
from reportgen.models.glm.transforms import Transform
from reportgen.results.model import FitStatistics
from reportgen.table import Table


@dataclass(frozen=True, eq=False)
class Fit(PointFit):
    memo: dict[Any, Any] = field(default_factory=dict, repr=False)  # costly results that take arguments

    # Inference, always with the chosen errors

    @cached_property
    def covariance(self) -> Covariance:
        return Covariance.of(self, self.std_errors, self.df_test)

    @property
    def std_errors(self) -> str:
        chosen = self.candidate.options.std_errors
        return chosen if isinstance(chosen, str) else "cluster"

    @property
    def df_test(self) -> float:
        if self.problem.clusters is not None:
            return self.problem.clusters.count - 1
        return self.df_residual if self.family.free_dispersion else inf

    @property
    def coefficient_errors(self) -> Floats:
        """NaN where aliased."""
        errors = np.full(len(self.kept), np.nan)
        errors[self.kept] = np.hypot.reduce(self.covariance.root, axis=1, initial=0)  # their squares may overflow
        return errors

    @property
    def coefficient_p_values(self) -> Floats:
        return tails.two_sided(self.coefficients / self.coefficient_errors, self.df_test)

    def contrast(self, matrix: Floats) -> tuple[Floats, Floats]:
        return self.covariance.contrast(np.atleast_2d(matrix))

    def critical(self, confidence: float) -> float:
        return tails.critical(confidence, self.df_test)

    def joint_df(self, matrix: Floats) -> float:
        return self.df_test

    def joint_test(self, columns: Sequence[int] | Ints | Bools | slice) -> tuple[float, float, float]:
        return self.covariance.joint_test(np.arange(len(self.kept))[columns])

    @cached_property
    def fit_statistics(self) -> FitStatistics:
        return fit_statistics(self, self.covariance)

    # Prediction, on the response's own scale

    @property
    def transform(self) -> Transform | None:
        return self.problem.left_side.transform

    @property
    def scale(self) -> str | None:
        return self.problem.left_side.expression

    @cached_property
    def fractional(self) -> bool:
        """Whether a binomial family serves only to keep a score, such as a share of a budget, between 0 and 1."""
        return self.family.binary and self.weights is None and not np.isin(self.response, (0, 1)).all()

    @cached_property
    def smearing(self) -> Smearing | None:
        if not (self.candidate.options.smearing and self.transform and self.least_squares) or self.transform.linear:
            return None
        return Smearing.of(self.transform, self.residuals(), self.working_weights)

    def to_response(self, eta: Floats) -> Floats:
        mu = self.family.inverse_link(eta)
        if self.smearing:
            return self.smearing.mean(mu)
        return self.transform.inverse(mu) if self.transform else mu

    def predict(self, table: Table) -> Floats:
        return self.to_response(linear_predictor(self, table))

    def observed(self, table: Table) -> Floats:
        return self.problem.left_side.observed(table)

    def trials(self, table: Table) -> Floats | None:
        """How many trials each observed proportion is of, for `cbind(successes, failures)`."""
        return self.problem.left_side.trials(table)

    @np.errstate(invalid="ignore", over="ignore")
    def intervals(self, table: Table, confidence: float) -> dict[str, Floats]:
        """Only least squares has an interval for one new observation, which is taken to have a weight of one."""
        eta, variance = linear_predictor(self, table), linear_variance(self, self.covariance.root, table)
        critical = self.critical(confidence)
        floor = 0.0 if self.family.link.positive else -inf
        conf_low, conf_high = interval_ends(
            lambda end: self.to_response(np.maximum(end, floor)), eta, critical * np.sqrt(variance)
        )
        noise = self.dispersion if self.least_squares else np.nan
        back = self.transform.inverse if self.transform else np.asarray  # quantiles need no smearing
        pred_low, pred_high = interval_ends(back, eta, critical * np.sqrt(variance + noise))
        least, most = (-inf, inf) if self.transform else self.family.distribution.mean_range
        return {
            "fit": self.to_response(eta),
            "conf_low": np.maximum(conf_low, least),
            "conf_high": np.minimum(conf_high, most),
            "pred_low": pred_low,
            "pred_high": pred_high,
        }
