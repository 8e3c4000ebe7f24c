"""The keys of penalties, stepwise searches and learners."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import Field

from reportgen.spec.keys.base import Keys
from reportgen.spec.values import choose, short, spelled, stands_for

_Named = Literal["lasso", "ridge", "elastic_net"]
_Rule = Literal["best", "one_se"]
_Direction = Literal["backward", "forward", "both"]
_Method = Literal["knn", "lda", "qda", "naive_bayes", "pcr", "pls", "tree", "random_forest", "boosting"]
_Size = Annotated[int, Field(ge=1, le=5000)] | None
# The settings that each learner takes, with their defaults.
_SETTINGS: dict[str, dict[str, float | None]] = {
    "knn": {"k": 10},
    "pcr": {"components": 2},
    "pls": {"components": 2},
    "tree": {"max_depth": 4, "min_leaf": 7},
    "random_forest": {"trees": 200, "min_leaf": 5, "mtry": None, "max_depth": None},
    "boosting": {"trees": 100, "learning_rate": 0.1, "max_depth": 3, "min_leaf": 10},
}


class Penalty(Keys):
    alpha: float = Field(default=1, ge=0, le=1, description="As in glmnet: 1 is the lasso, and 0 is ridge regression.")
    strength: Annotated[float, Field(ge=0, le=1e100)] | None = Field(
        default=None, alias="lambda", description="As in glmnet. By default, ten-fold cross-validation chooses it."
    )
    rule: Annotated[_Rule, spelled(_Rule, {"1se": "one_se", "min": "best"})] = Field(
        default="best", description="The lambda of the least error, or the largest within one standard error of it."
    )


class Learner(Keys):
    method: Annotated[_Method, spelled(_Method)] = Field(description="The method.")
    k: _Size = Field(default=None, description="For knn, the number of neighbours.")
    components: _Size = Field(default=None, description="For pcr and pls, the number of components.")
    trees: _Size = Field(default=None, description="For random_forest and boosting, the number of trees.")
    max_depth: _Size = Field(default=None, description="The most splits from a tree's root to a leaf.")
    min_leaf: _Size = Field(default=None, description="The fewest rows in a tree's leaf.")
    mtry: _Size = Field(default=None, description="For random_forest, the number of columns tried at each split.")
    learning_rate: Annotated[float, Field(gt=0, le=1)] | None = Field(
        default=None, description="For boosting, the share of each tree that is added."
    )

    @property
    def defaults(self) -> dict[str, float | None]:
        return _SETTINGS.get(self.method, {})


def _penalty(given: Any) -> Any:
    alphas = {"lasso": 1, "ridge": 0, "elastic_net": 0.5}
    return given if isinstance(given, dict | Penalty) else {"alpha": alphas[choose(given, _Named)]}


AnyPenalty = Annotated[Penalty, short(_penalty, Penalty | _Named)]
AnyLearner = Annotated[Learner, short(stands_for("method"), Learner | _Method)]
Direction = Annotated[_Direction, spelled(_Direction)]
