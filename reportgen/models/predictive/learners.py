"""A fixed list of scikit-learn's learners as a kind. They ask whether a flexible model would predict better."""

from __future__ import annotations

import warnings
from dataclasses import replace
from importlib import import_module
from math import ceil
from typing import Any

import numpy as np

from reportgen.arrays import Floats
from reportgen.candidates import Candidate
from reportgen.errors import InputError
from reportgen.formula import Design, evaluate
from reportgen.metrics.classes import Classes
from reportgen.metrics.targets import is_known
from reportgen.models.glm.left_side import LeftSide
from reportgen.models.glm.problem import Problem, check_sizes
from reportgen.models.predictive.predictor import PredictiveKind, Predictor, swept
from reportgen.models.predictive.results import PredictiveResult
from reportgen.resampling.partition import inner_folds
from reportgen.sampling import sample_rows
from reportgen.spec.keys import Spec
from reportgen.table import Table

# Each one's name, its module in scikit-learn, and its classes there for a number and for a category.
_LEARNERS = {
    "knn": ("nearest neighbours", "neighbors", "KNeighborsRegressor", "KNeighborsClassifier"),
    "lda": ("linear discriminant analysis", "discriminant_analysis", "", "LinearDiscriminantAnalysis"),
    "qda": ("quadratic discriminant analysis", "discriminant_analysis", "", "QuadraticDiscriminantAnalysis"),
    "naive_bayes": ("naive Bayes", "naive_bayes", "", "GaussianNB"),
    "pcr": ("principal components", "decomposition", "PCA", ""),
    "pls": ("partial least squares", "cross_decomposition", "PLSRegression", ""),
    "tree": ("decision tree", "tree", "DecisionTreeRegressor", "DecisionTreeClassifier"),
    "random_forest": ("random forest", "ensemble", "RandomForestRegressor", "RandomForestClassifier"),
    "boosting": ("gradient boosting", "ensemble", "HistGradientBoostingRegressor", "HistGradientBoostingClassifier"),
}
_PARAMETERS = {"k": "n_neighbors", "components": "n_components", "min_leaf": "min_samples_leaf", "mtry": "max_features"}
_WEIGHTED = ("naive_bayes", "tree", "random_forest", "boosting")
_VOTING = ("knn", "tree", "random_forest")
_FOLDS, _SCORED_ROWS, _SHUFFLED_ROWS = 5, 1000, 1000


class Learners(PredictiveKind[Predictor]):
    noun = "a learner"
    options = frozenset({"learner", "family", "weights"})
    refused_functions = ("s", "Pair", "Surv", "cbind", "offset")
    families = ("gaussian", "binomial", "multinomial")
    memorizes = True

    def refuse_unsupported(self, candidate: Candidate) -> None:
        super().refuse_unsupported(candidate)
        method = _settings(candidate)[0]
        if not candidate.formula.terms:
            raise InputError("has no predictors, which a learner needs. Add some.", candidate.key)
        if candidate.weights and method not in _WEIGHTED:
            raise InputError(f"apply only to {', '.join(_WEIGHTED)}. Remove them.", (*candidate.key, "weights"))

    def fit(self, candidate: Candidate, rows: Table, whole: Predictor | None = None) -> Predictor:
        """The response says whether it is a number, a yes/no or one of several classes."""
        if whole:
            return _fit(candidate, rows, whole.outcome)
        method, family = _settings(candidate)[0], candidate.options.family
        column = evaluate(candidate.formula.response, rows)
        if not np.ptp(column.values):
            raise InputError("has a response that is the same in every row fitted. Check the filter and the split.")
        if family == "gaussian" and (column.categorical or not _LEARNERS[method][2]):
            two = len(np.unique(column.values)) <= 2 if column.coded else np.isin(column.values, (0, 1)).all()
            family = "binomial" if two else "multinomial"
        if family != "gaussian" and not _LEARNERS[method][3]:
            raise InputError(f"{method} predicts only numbers. For classes, use lda, or penalty: ridge.")
        candidate = replace(candidate, options=candidate.options.model_copy(update={"family": family}))
        return _fit(candidate, rows, None)

    def summarize(self, fit: Predictor, spec: Spec, *, reported: bool) -> PredictiveResult:
        name = _LEARNERS[_settings(fit.candidate)[0]][0]
        return fit.result(
            kind="learner",
            method=name,
            link="identity",
            summary="\n".join([name, *(f"{key}: {value:g}" for key, value in fit.settings.items())]),
            coefficients=(),
            classes=fit.outcome.levels if isinstance(fit.outcome, Classes) else (),
            importance=self._importance(fit) if reported else {},
        )

    def _importance(self, whole: Predictor) -> dict[str, float]:
        """The share by which shuffling each predictor in held-out rows raises their RMSE, or their Brier score."""
        plan, names = whole.candidate.evaluation, whole.design.formula.predictors
        folds, random = inner_folds(plan, whole.table, _FOLDS), np.random.default_rng(plan.seed % 2**32)
        metric = "rmse" if whole.candidate.options.family == "gaussian" else "brier"
        totals, scored, repeats = np.zeros(1 + len(names)), 0, ceil(_SHUFFLED_ROWS / len(whole.table))
        for fold in reversed(folds.predicted):
            part, held = self._fit_fold(whole, folds, fold), np.flatnonzero(folds.labels == fold)
            held = held[sample_rows(len(held), size=_SCORED_ROWS)]
            held = held[is_known(part.predict(whole.table.take(held)))]
            rows = whole.table.take(np.tile(held, repeats))
            target = self.target(whole, rows, plan.threshold)
            weights = rows[whole.candidate.weights].values if whole.candidate.weights else target.mass
            shuffled = (rows.assign({name: rows[name].take(random.permutation(len(rows)))}) for name in names)
            totals += [np.nansum(weights * target.losses(metric, part.predict(one))) for one in (rows, *shuffled)]
            if (scored := scored + len(held)) >= _SCORED_ROWS:
                break
        totals = np.sqrt(totals) if metric == "rmse" else totals
        rises = (totals[1:] - totals[0]) / max(totals[0], 1e-6 * totals.max(), 1e-300)
        return dict(sorted(zip(names, rises.tolist(), strict=True), key=lambda pair: -pair[1]))


def _settings(candidate: Candidate) -> tuple[str, dict[str, Any]]:
    assert candidate.options.learner
    learner = swept(candidate, candidate.options.learner)
    given = learner.model_dump(exclude={"method"}, exclude_none=True)
    if key := min(given.keys() - learner.defaults.keys(), default=None):
        takes = ", ".join(learner.defaults) or "no settings"
        raise InputError(f"does not apply to {learner.method}, which takes {takes}.", (*candidate.key, "learner", key))
    return learner.method, {key: value for key, value in (learner.defaults | given).items() if value is not None}


def _fit(candidate: Candidate, rows: Table, coding: LeftSide | Classes | None) -> Predictor:
    """A fold is given the `coding` of the whole data's response."""
    (method, settings), family = _settings(candidate), str(candidate.options.family)
    outcome: LeftSide | Classes
    if family == "multinomial":
        outcome = coding if isinstance(coding, Classes) else Classes.learn(candidate.formula.response, rows)
        design, y = Design.learn(candidate.formula, rows, fold=coding is not None), outcome.codes(rows).astype(float)
        weights, classes = rows[candidate.weights].values if candidate.weights else None, len(outcome.levels)
    else:
        problem = Problem.pose(candidate, rows, coding if isinstance(coding, LeftSide) else None)
        outcome, design, y, weights = problem.left_side, problem.design, problem.y, problem.weights
        classes = 2 if family == "binomial" else 0
    x = design.matrix(rows)
    check_sizes(design.names, np.abs(x).max(axis=0))
    varied = np.ptp(x, axis=0) > 0
    means, sds, width = x[:, varied].mean(axis=0), x[:, varied].std(axis=0), int(varied.sum())
    if method == "random_forest":  # as randomForest
        settings.setdefault("mtry", max(int(width**0.5 if classes else width / 3), 1))
    for key, most in (("k", len(y)), ("components", min(width, len(y) - 1)), ("mtry", width)):
        if settings.get(key, 0) > most:
            raise InputError(f"{key} is {settings[key]}, and these rows and columns allow at most {most}. Lower it.")
    model = _estimator(method, settings, classes, candidate.evaluation.seed)
    try:
        with warnings.catch_warnings(action="ignore"):
            model.fit((x[:, varied] - means) / sds, y, **({} if weights is None else {"sample_weight": weights}))
    except (ValueError, IndexError, np.linalg.LinAlgError):
        raise InputError(
            f"{method} cannot be fitted: there are too few rows, or a predictor is constant or redundant"
            f"{' within a class' if classes else ''}. Use fewer predictors, or another learner."
        ) from None

    def rule(matrix: Floats) -> Floats:
        scaled = (matrix[:, varied] - means) / sds
        if not classes:
            return np.ravel(model.predict(scaled))
        shares = np.zeros((len(matrix), classes))
        shares[:, model.classes_.astype(int)] = model.predict_proba(scaled)[:, : len(model.classes_)]
        if method in _VOTING:  # a unanimous vote is not certainty, which would have an infinite log loss
            shares = (len(y) * shares + 1) / (len(y) + classes)
        return shares[:, 1] if family == "binomial" else shares

    # Roughly, to tell which of two is the simpler.
    if method == "knn":
        size = len(y) / settings["k"]
    elif method == "tree":
        size = int(model.get_n_leaves())
    elif method == "qda":
        size = classes * (width + 1) * (width + 2) / 2
    else:
        size = len(y) + settings["trees"] if "trees" in settings else settings.get("components", classes * width) + 1
    return Predictor(candidate, rows, design, outcome, rule, size, settings)


def _estimator(method: str, settings: dict[str, Any], classes: int, seed: int) -> Any:
    from sklearn.linear_model import LinearRegression
    from sklearn.pipeline import make_pipeline

    _, module, *names = _LEARNERS[method]
    model = getattr(import_module(f"sklearn.{module}"), names[bool(classes)])()
    spelt = _PARAMETERS | {"trees": "max_iter" if method == "boosting" else "n_estimators"}
    fixed = {"random_state": seed % 2**32, "early_stopping": False, "svd_solver": "full"}
    model.set_params(**{key: value for key, value in fixed.items() if key in model.get_params()})
    model.set_params(**{spelt.get(key, key): value for key, value in settings.items()})
    return make_pipeline(model, LinearRegression()) if method == "pcr" else model


KIND = Learners()
