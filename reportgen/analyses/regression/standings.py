"""Ranks the candidates on held-out rows, finds the ties and picks one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from math import inf, isfinite, isnan, nan, sqrt

import numpy as np

from reportgen.analyses.regression.heldout import Scored
from reportgen.errors import InputError
from reportgen.metrics.targets import score_per_loss
from reportgen.models.kind import FittedModel
from reportgen.results.evaluation import Comparison, Plan, Standing
from reportgen.results.scores import HIGHER_IS_BETTER, Scores

# Gaps as a share of the best error. One below the first is a tie whatever the noise; one above the second never is.
NEGLIGIBLE_GAP = 0.01
LARGEST_TIE = 0.10
TIE_STD_ERRORS = 2.0
# Nor is it a near tie where the gap gives up more than this share of the best model's gain over the baseline.
LARGEST_SHARE_OF_GAIN = 0.2
SIDE_BY_SIDE = 12

_ROUNDING = 1e-9

_UNDEFINED = {
    "rmse_relative": "an outcome is zero",
    "rmse_log": "an outcome or a prediction is not above zero",
    "auc": "the held-out rows hold only one of the two outcomes",
    "r_squared": "the held-out outcomes do not vary",
}


def compare(fits: Sequence[FittedModel], held: Scored, cv: Scored | None, plan: Plan) -> Comparison | None:
    """None where no candidate has a score and none is needed, because the spec names its model."""
    errors = {name: error_of(plan.metric, scores) for name, scores in held.scores.items()}
    if not any(map(isfinite, errors.values())):
        if plan.rule == "named":
            return None
        raise _nothing_to_rank(held, plan.metric)
    sizes = {fit.candidate.name: fit.df_model for fit in fits}
    best = _best(errors, sizes, _floor(held, plan.metric))
    standings = _standings(fits, held, plan.metric, best, errors)
    std_error = _std_error(held, cv, plan, best)
    ranked = sorted((name for name in errors if name != best and isfinite(errors[name])), key=errors.__getitem__)
    return Comparison(
        standings=standings,
        best=best,
        runner_up=ranked[0] if ranked else None,
        simplest=min((s for s in standings if s.tied), key=lambda s: (s.parameters, s.gap)).name,
        std_error=std_error,
        limit=held.scores[best].of(plan.metric) + (-std_error if plan.metric in HIGHER_IS_BETTER else std_error),
        best_by_mae=_best_by_mae(held, standings) if plan.metric in ("rmse", "r_squared") else None,
        shortlist=(),
        nested=(),
    )


def pick(comparison: Comparison, plan: Plan) -> str:
    if plan.rule != "one_se":
        return comparison.best
    if isnan(comparison.std_error):
        raise InputError(
            "one_se needs the standard error of the best score, and too few rows are held out to give one. "
            "Hold out more rows, or use `rule: best`.",
            ("evaluation", "select", "rule"),
        )
    near = [standing for standing in comparison.standings if standing.gap <= comparison.std_error]
    return min(near, key=lambda standing: standing.parameters).name


def shortlist(comparison: Comparison, selected: str) -> tuple[str, ...]:
    """The candidates most worth showing: those that the report names, then the best of the rest."""
    named = (selected, comparison.best, comparison.simplest, comparison.runner_up, comparison.best_by_mae)
    ranked = sorted(comparison.standings, key=lambda s: (s.name not in named, inf if isnan(s.gap) else s.gap))
    kept = {standing.name for standing in ranked[:SIDE_BY_SIDE]}
    return tuple(standing.name for standing in comparison.standings if standing.name in kept)


def error_of(metric: str, scores: Scores) -> float:
    """A score turned so that 0 is perfect and less is better. One that is undefined ranks last."""
    value = scores.of(metric)
    return inf if isnan(value) else 1 - value if metric in HIGHER_IS_BETTER else value


def _floor(held: Scored, metric: str) -> float:
    """The size of error that is only rounding."""
    return 1e-12 * (float(np.abs(held.target.values).max()) if metric in ("rmse", "mae") else 1)


def _best(errors: Mapping[str, float], sizes: Mapping[str, float], floor: float) -> str:
    least = min(errors.values())
    return min((name for name in errors if errors[name] <= least * (1 + _ROUNDING) + floor), key=sizes.__getitem__)


def _standings(
    fits: Sequence[FittedModel], held: Scored, metric: str, best: str, errors: Mapping[str, float]
) -> tuple[Standing, ...]:
    floor, sizes = _floor(held, metric), {fit.candidate.name: fit.df_model for fit in fits}
    wins = Counter(
        _best({name: error_of(metric, scores) for name, scores in repeat.items()}, sizes, floor)
        for repeat in held.repeats
    )
    best_losses = held.target.losses(metric, held.predictions[best])
    gain = error_of(metric, held.target.baseline(held.baseline)) - errors[best]
    standings = []
    for candidate in (fit.candidate for fit in fits):
        name = candidate.name
        gap, spread = max(errors[name] - errors[best], 0.0), 0.0
        if not isfinite(gap):
            gap = spread = nan
        elif name != best:
            differences = held.target.losses(metric, held.predictions[name]) - best_losses
            spread = held.std_error(differences) * score_per_loss(metric, [errors[name], errors[best]])
        tied = gap <= NEGLIGIBLE_GAP * errors[best] + floor or (
            gap <= LARGEST_TIE * errors[best] and gap <= TIE_STD_ERRORS * spread
        )
        score, won = held.scores[name].of(metric), wins[name] if wins else None
        # Where no model beats the baseline, there is no gain to give up.
        near = tied and not (gain > 0 and gap > LARGEST_SHARE_OF_GAIN * gain + floor)
        terms = tuple(term.label for term in candidate.formula.terms)
        key = str(candidate.key[-1])
        standings.append(Standing(name, key, sizes[name], score, gap, spread, tied, won, near, terms))
    return tuple(standings)


def _best_by_mae(held: Scored, standings: Sequence[Standing]) -> str | None:
    """A candidate that loses on squared errors, yet has the smallest absolute ones and is closer in most rows."""
    errors = {standing.name: error_of("mae", held.scores[standing.name]) for standing in standings}
    leader = min(errors, key=errors.__getitem__)
    rival = min((standing.name for standing in standings if standing.tied), key=errors.__getitem__)
    theirs, ours = (held.target.losses("mae", held.predictions[name]) for name in (rival, leader))
    # Only the signs count, or the same large errors would hide the difference here too.
    closer = np.sign(theirs - ours)
    mostly = held.target.average(closer) > TIE_STD_ERRORS * held.std_error(closer)
    return leader if mostly and errors[rival] > (1 + NEGLIGIBLE_GAP) * errors[leader] else None


def _std_error(held: Scored, cv: Scored | None, plan: Plan, best: str) -> float:
    """From the spread of the folds' scores; where there are none, from the spread of the rows' errors."""
    folds = (cv.scores[best].folds if cv else None) or ()
    values = [value for fold in folds if isfinite(value := fold.of(plan.metric))]
    if len(values) > 1:
        return float(np.std(values, ddof=1)) / sqrt(len(values) / plan.repeats)
    losses = held.target.losses(plan.metric, held.predictions[best])
    return held.std_error(losses) * score_per_loss(plan.metric, [held.scores[best].of(plan.metric)])


def _nothing_to_rank(held: Scored, metric: str) -> InputError:
    if len(held.target) == 0:
        return InputError(
            "no held-out row can be predicted by every candidate, because each has a level that the fitted rows "
            "lack. Remove the factor that has so many levels, or choose a model with `select.model`.",
            ("evaluation",),
        )
    cause = _UNDEFINED.get(metric, "their predictions are not finite")
    return InputError(
        f"{metric} is undefined for every candidate, because {cause}. Choose another metric, such as rmse.",
        ("evaluation", "select", "metric"),
    )
