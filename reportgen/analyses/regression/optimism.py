"""The bootstrap's correction of the training scores for optimism (Harrell, Lee and Mark, 1996).

Each resample repeats the whole of the modelling: every fit, with its tuning or search, and the choice among them.
A score's optimism is the mean of its value on the resample less its value, for the same fit, on the training rows.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from math import isfinite

import numpy as np

from reportgen import limits
from reportgen.analyses.regression.heldout import score_folds, score_holdout
from reportgen.analyses.regression.selection import Selection
from reportgen.analyses.regression.standings import compare, pick
from reportgen.arrays import Floats, Ints
from reportgen.errors import InputError
from reportgen.metrics.calibration import calibration
from reportgen.metrics.sample import ScoredRows
from reportgen.metrics.targets import BinaryTarget, Target, chosen, is_known
from reportgen.models import kind_of
from reportgen.models.kind import FittedModel
from reportgen.progress import stage
from reportgen.resampling.folds import Folds
from reportgen.resampling.partition import Partition
from reportgen.resampling.shuffle import Shuffler
from reportgen.results.evaluation import Corrected, Optimism
from reportgen.table import Table

_KEY = ("evaluation", "optimism")


def correct_for_optimism(selection: Selection, parts: Partition, resamples: int) -> Optimism:
    plan, train = selection.plan, parts.train
    fits = selection.fits if plan.rule != "named" else [selection.winner]
    _refuse_unsuited(fits, selection, resamples)
    target, shuffler = selection.scorer.target(train), Shuffler(plan.seed, plan.sampler)
    apparent = _scores(target, selection.winner.predict(train))
    gaps, wins, problem = [], Counter[str](), ""
    for number in range(resamples):
        stage(f"Correcting for optimism: {10 * (10 * number // resamples)}% of {resamples:,} resamples")
        rows = _resample(train, selection, shuffler)
        table = train.take(rows)
        try:
            refits = [kind_of(fit.candidate).refit(fit, table) for fit in fits]
            best = _choose(refits, rows, selection, parts, shuffler) if len(fits) > 1 else refits[0]
        except InputError as error:
            problem = error.faults[0].message
            continue
        predictions = best.predict(train)
        own, original = _scores(target.take(rows), predictions[rows]), _scores(target, predictions)
        gaps.append({name: own[name] - original[name] for name in own.keys() & original.keys()})
        wins[best.candidate.name] += 1
    stage("Fitting and checking the models")
    if 2 * len(gaps) < resamples:
        raise InputError(f"only {len(gaps):,} of {resamples:,} resamples could be fitted. In one: {problem}", _KEY)
    scores = {}
    for name, value in apparent.items():
        if 2 * len(known := [gap[name] for gap in gaps if name in gap]) >= resamples:
            optimism = float(np.mean(known))
            scores[name] = Corrected(value, optimism, value - optimism, len(known))
    return Optimism(resamples, resamples - len(gaps), scores, dict(wins) if len(fits) > 1 else {})


def _refuse_unsuited(fits: Sequence[FittedModel], selection: Selection, resamples: int) -> None:
    plan = selection.plan
    if names := [fit.candidate.name for fit in fits if kind_of(fit.candidate).memorizes]:
        problem = f'cannot be measured for "{names[0]}", which can learn its own rows by heart.'
        raise InputError(f"{problem} Remove this key: cross-validation scores such a model fairly.", _KEY)
    folds = plan.folds * plan.repeats if len(fits) > 1 and plan.basis == "cv" else 0
    if (count := resamples * len(fits) * (1 + folds)) > limits.OPTIMISM_FITS:
        problem = f"would take {count:,} fits, and the limit is {limits.OPTIMISM_FITS:,}."
        raise InputError(f"{problem} Use fewer resamples, candidates or folds.", _KEY)


def _resample(table: Table, selection: Selection, shuffler: Shuffler) -> Ints:
    """Rows, or whole groups, drawn with replacement and left in their order."""
    groups = selection.scorer.groups(table)
    units = np.arange(len(table)) if groups is None else groups
    count = int(units.max()) + 1
    return np.repeat(np.arange(len(table)), np.bincount(shuffler.with_replacement(count), minlength=count)[units])


def _choose(
    fits: Sequence[FittedModel], rows: Ints, selection: Selection, parts: Partition, shuffler: Shuffler
) -> FittedModel:
    """The copies of a row stay in its fold, so that none of them is predicted from itself."""
    scorer, table = selection.scorer, fits[0].table
    if selection.plan.basis == "cv":
        folds = [Folds(np.unique(one.labels[rows], return_inverse=True)[1]) for one in parts.folds]
        held = cv = score_folds(fits, scorer.target(table), scorer.groups(table), folds, None)
    else:
        table, cv = parts.tables["validation"], None
        table = table.take(_resample(table, selection, shuffler))
        mean = selection.sets["train"].means[0]
        held = score_holdout(fits, table, scorer.target(table), scorer.groups(table), mean, None)
    comparison = compare(fits, held, cv, selection.plan)
    assert comparison is not None
    name = pick(comparison, selection.plan)
    return next(fit for fit in fits if fit.candidate.name == name)


def _scores(target: Target, predictions: Floats) -> dict[str, float]:
    rows = chosen(target.counted & is_known(predictions))
    target, predictions = target.take(rows), predictions[rows]
    scores = target.score(predictions)
    values = {metric: scores.of(metric) for metric in target.metrics}
    if isinstance(target, BinaryTarget):
        values |= {name: one.value for name, one in calibration(ScoredRows(target, predictions, None), 0.95).items()}
    return {name: value for name, value in values.items() if isfinite(value)}
