"""The keys of `test`."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from reportgen.spec.keys.base import Keys
from reportgen.spec.values import Expression, Number, Share, short, spelled, stands_for

Method = Literal[
    "t", "wilcoxon", "shapiro", "anova", "kruskal", "levene", "variance", "repeated_anova", "friedman",
    "chi_squared", "fisher", "mcnemar", "proportion", "binomial", "pearson", "spearman", "kendall",
]  # fmt: skip
Alternative = Literal["two_sided", "less", "greater"]

_SPELLINGS = {
    "t.test": "t",
    "wilcox.test": "wilcoxon",
    "mann_whitney": "wilcoxon",
    "aov": "anova",
    "kruskal_wallis": "kruskal",
    "var.test": "variance",
    "chi_square": "chi_squared",
    "chisq.test": "chi_squared",
    "prop.test": "proportion",
    "binom.test": "binomial",
}


class HypothesisTest(Keys):
    formula: Expression = Field(description="What is compared, as in score ~ group.")
    method: Annotated[Method, spelled(Method, _SPELLINGS)] | None = Field(
        default=None, description="The test. The columns' types choose the default."
    )
    alternative: Annotated[Alternative, spelled(Alternative)] = Field(
        default="two_sided", description="As in R, `greater` means that the first group's is the greater."
    )
    mu: Number = Field(default=0.0, description="The mean, or the difference, under the null hypothesis.")
    equal_variances: bool | None = Field(default=None, description="Whether the groups share one variance.")
    shares: dict[str, Share] | None = Field(
        default=None, description="Each level's share under the null hypothesis. By default they are equal."
    )
    success: str | None = Field(default=None, description="The level whose share is tested. As in R, the first.")
    correct: bool = Field(default=True, description="Whether a test of counts has R's continuity correction.")
    subject: str | None = Field(default=None, description="The column that says whose repeated measurement a row is.")
    independent: bool = Field(default=False, description="Whether stacked columns are unrelated samples, not pairs.")
    weights: str | None = Field(default=None, description="A column of counts, where the data is already tabulated.")


AnyTest = Annotated[HypothesisTest, short(stands_for("formula"), HypothesisTest | str)]
