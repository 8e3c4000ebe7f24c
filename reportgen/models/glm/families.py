"""The families that a spec can name."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import nan

import numpy as np

from reportgen.arrays import Floats
from reportgen.models.glm.distributions import Binomial, Distribution, Gamma, Gaussian, NegativeBinomial, Poisson
from reportgen.models.glm.links import LINKS, LinkFunction
from reportgen.spec.keys import Model


@dataclass(frozen=True)
class Family:
    name: str
    r_name: str
    distribution: Distribution
    link_name: str
    free_dispersion: bool = False
    quasi: bool = False  # there is no likelihood, and so no AIC
    counts: bool = False  # only whole numbers will do

    @property
    def link(self) -> LinkFunction:
        return LINKS[self.link_name]

    @property
    def binary(self) -> bool:
        return isinstance(self.distribution, Binomial)

    @property
    def least_squares(self) -> bool:
        return isinstance(self.distribution, Gaussian) and self.link_name == "identity"

    @property
    def canonical(self) -> bool:
        """Whether the link's slope is the variance, which makes reweighting Newton's method."""
        return (type(self.distribution), self.link_name) in ((Binomial, "logit"), (Poisson, "log"))

    @property
    def unbounded(self) -> bool:
        """Whether this is a GLM in which every linear predictor gives a mean that the family allows."""
        return self.link_name in (("logit", "probit", "cloglog") if self.binary else ("log",))

    @property
    def safest_link(self) -> str:
        """The one under which every linear predictor gives a mean that the family allows."""
        if self.binary:
            return "logit"
        return "identity" if self.name == "gaussian" else "log"

    @property
    def theta(self) -> float:
        return self.distribution.theta if isinstance(self.distribution, NegativeBinomial) else nan

    def inverse_link(self, eta: Floats) -> Floats:
        with np.errstate(divide="ignore", over="ignore"):
            return self.link.inverse(np.asarray(eta, dtype=float))

    def variance(self, mu: Floats) -> Floats:
        return self.distribution.variance(mu)

    def allows(self, eta: Floats, mu: Floats) -> bool:
        low, high = self.distribution.mean_range
        return bool(low < mu.min() and mu.max() < high and not (self.link.positive and eta.min() <= 0))


FAMILIES = {
    family.name: family
    for family in (
        Family("gaussian", "gaussian", Gaussian(), "identity", free_dispersion=True),
        Family("binomial", "binomial", Binomial(), "logit", counts=True),
        Family("quasibinomial", "quasibinomial", Binomial(), "logit", free_dispersion=True, quasi=True),
        Family("poisson", "poisson", Poisson(), "log", counts=True),
        Family("quasipoisson", "quasipoisson", Poisson(), "log", free_dispersion=True, quasi=True),
        Family("gamma", "Gamma", Gamma(), "inverse", free_dispersion=True),
        Family("negative_binomial", "Negative Binomial", NegativeBinomial(), "log", counts=True),
    )
}


def family_of(options: Model) -> Family:
    family = FAMILIES[options.family]
    return replace(family, link_name=options.link or family.link_name)
