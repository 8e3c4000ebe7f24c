"""Changes to the model are fitted and checked before one is advised, the simplest first."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import exp, inf, log

import numpy as np

from reportgen.candidates import Candidate
from reportgen.errors import InputError
from reportgen.formula import Call, Name, Node, deparse, names_in
from reportgen.models.glm import Fit
from reportgen.models.glm.checks import (
    influential_rows,
    non_constant_variance,
    non_linearity,
    non_normality,
    overdispersion,
    unequal_slopes,
)
from reportgen.models.glm.checks.bends import curves, missed_interaction
from reportgen.models.glm.checks.conclusions import conclusions_changed
from reportgen.models.glm.checks.evidence import FULL_LEVERAGE, Evidence
from reportgen.models.glm.checks.formulas import rewritten
from reportgen.models.glm.checks.verdicts import CheckResult

# The checks that another formula or family can mend.
MENDABLE: dict[str, Callable[[Evidence], CheckResult | None]] = {
    "non_linearity": non_linearity.check,
    "unequal_slopes": unequal_slopes.check,
    "non_constant_variance": non_constant_variance.check,
    "overdispersion": overdispersion.check,
    "non_normality": non_normality.check,
    "influential_rows": influential_rows.screen,
}
_REJECTED = ("failed", "borderline", "slight", "handled")
PATTERNS = ("non_linearity", "unequal_slopes")
_WIDEST = 150  # coefficients; the trials of a wider model would take longer than its report
_COLUMNS = 2  # how many predictors are tried with a curve
_BETTER = 2.0  # in AIC
_MOST, _NEARLY_ALL = 0.5, 0.2  # shares of a fault that are left: by a change that helps, and by one that will do
_EACH_SIDE = 0.2  # of the rows, that a curve must have on either side of its turn to be called a U
_LOPSIDED = 0.05  # the lower side's height, against the higher one's
_CLEAR_SLOPE = 1.5  # standard errors
_SMOOTH_VALUES = 15  # the distinct values that a smooth needs


@dataclass(frozen=True)
class Revision:
    kind: str  # its words are the passages `with_KIND` and `advice_KIND` of diagnostics.txt
    candidate: Candidate
    columns: tuple[str, ...] = ()
    old: str = ""
    new: str = ""
    log_jacobian: float = 0.0  # of a change of the response, which puts both likelihoods on one scale


@dataclass(frozen=True)
class Trial:
    change: Revision
    evidence: Evidence
    gain: float  # in AIC
    results: dict[str, CheckResult]  # of the checks whose tests still reject
    sampled: bool
    leverage: float  # the largest, other than of rows that the model passed through already
    saturated: bool
    turn: str | None  # "trough", "peak" or "irregular", where a curve turns well inside the data
    gained: tuple[str, ...] = ()  # coefficients whose direction it makes clear,
    lost: tuple[str, ...] = ()  # and those whose direction it makes unclear
    harms: bool = False  # it fails a check that the model does not, so it may point to a cause but is never advised

    def facts(self, code: str) -> dict[str, object]:
        change = self.change
        return {
            "kind": change.kind,
            "columns": list(change.columns),
            "old": "" if change.kind == "square" else change.old,
            "new": change.new,
            "passes": code not in self.results,
            "slight": code in self.results and code not in PATTERNS and self.results[code].verdict == "slight",
            "sampled": self.sampled,
            "saturated": self.saturated,
            "gained": list(self.gained),
            "lost": list(self.lost),
        }

    @property
    def faults(self) -> int:
        """A failure counts for two borderline checks."""
        return sum(2 if result.verdict == "failed" else result.raised for result in self.results.values())


def find_remedies(evidence: Evidence, codes: Sequence[str]) -> dict[str, Trial]:
    """The best change for the first of these checks that has one, with every check that it helps.

    Advice that pulls two ways is of no use, so only overdispersion, a matter of the family, may get a second change.
    """
    base = _sampled(evidence) if codes and evidence.fit.rank <= _WIDEST else None
    if base is None:
        return {}
    trials: list[Trial] = []
    failing = {code for code, result in evidence.results.items() if result.verdict == "failed"}
    for change in _changes(base, codes):
        if change.kind == "smooth" and any(_left(evidence, trial, "non_linearity") < _NEARLY_ALL for trial in trials):
            break
        if any(not trial.faults and trial.change.kind != change.kind for trial in trials):
            break  # only a like change in another predictor could still do better
        if trial := _attempt(base, change, sampled=base is not evidence):
            others = [result for code, result in trial.results.items() if code not in failing]
            trials.append(replace(trial, harms=any(r.verdict == "failed" and not r.facts.get("many") for r in others)))
    kinds = [trial.change.kind for trial in trials]  # from the simplest
    trials.sort(key=lambda trial: (trial.harms, trial.faults, kinds.index(trial.change.kind), -trial.gain))
    found: dict[str, Trial] = {}
    for code in codes:
        chosen = list(found.values())
        options = [*chosen, *trials] if not chosen or code == "overdispersion" else chosen
        helpful = [trial for trial in options if _left(evidence, trial, code) < _MOST]
        cures = [trial for trial in helpful if code not in trial.results]
        if helpful:
            found[code] = cures[0] if cures else max(helpful, key=lambda trial: trial.gain)
    if curve := found.get("non_linearity"):
        # Correlated predictors can each take up one bend. It is that of the one that fits clearly best, advised or not.
        alike = [t for t in trials if t.change.kind == curve.change.kind and "non_linearity" not in t.results]
        best = max(alike, key=lambda trial: trial.gain, default=curve)
        if best.gain > curve.gain + _BETTER:
            found = {code: trial for code, trial in found.items() if trial is not curve} | {"non_linearity": best}
    if (curve := found.get("non_linearity")) and curve.change.kind == "smooth":
        turns = any(trial.turn for trial in trials if trial.change.columns == curve.change.columns)
        found["non_linearity"] = replace(curve, turn="irregular" if turns else None)
    return found


def _left(evidence: Evidence, trial: Trial, code: str) -> float:
    """The share of a fault that remains after a change: 0 if the check passes, and 1 if there is no measure of it."""
    if code in PATTERNS and trial.change.kind == "negative_binomial":
        return 1.0  # the curve is the same, and only harder to detect
    if code not in trial.results:
        return 0.0
    before, after = evidence.results[code].facts, trial.results[code].facts
    if code in PATTERNS and "share" in after:
        # Each share is of its own fit's residuals.
        shrinkage = exp(-trial.gain / len(evidence.sample)) if evidence.fit.least_squares else 1.0
        return float(after["share"] / before["share"] * shrinkage)
    table = evidence.tabulated or (evidence.factors_only and trial.change.kind == "interaction")
    if code == "overdispersion" and table:
        return float(after["statistic"] / before["statistic"])
    return float(trial.results[code].raised)


def _sampled(evidence: Evidence) -> Evidence | None:
    if len(evidence.sample) == evidence.n:
        return evidence
    base = evidence.refitted(evidence.fit.candidate, evidence.fit.table.take(evidence.positions(evidence.sample)))
    return base if base and base.testable else None


def _attempt(base: Evidence, change: Revision, *, sampled: bool) -> Trial | None:
    """None unless the changed model fits clearly better: a check also passes when it has lost its power."""
    tried = base.refitted(change.candidate, base.fit.table)
    if tried is None or (tried.fit.df_residual <= 0 and tried.fit.family.free_dispersion):
        return None
    gain = _aic(base.fit, base.fit) - _aic(tried.fit, base.fit) + 2 * change.log_jacobian
    if not gain > _BETTER:
        return None
    results = {
        code: result for code, check in MENDABLE.items() if (result := check(tried)) and result.verdict in _REJECTED
    }
    leverage = float(tried.leverage[base.leverage < FULL_LEVERAGE].max(initial=0))
    turn = _turn(tried, change) if change.kind == "square" else None
    gained, lost = ((), ()) if sampled else conclusions_changed(base, tried, change.columns)
    return Trial(change, tried, gain, results, sampled, leverage, tried.fit.df_residual <= 0, turn, gained, lost)


def _turn(tried: Evidence, change: Revision) -> str | None:
    crossed = any(
        len(term.variables) > 1 and change.columns[0] in term.columns for term in tried.fit.design.formula.terms
    )
    if crossed or change.old not in tried.names or change.new not in tried.names:
        return None
    line, square = tried.names.index(change.old), tried.names.index(change.new)
    # The slope must be clear, and of opposite signs, with a fifth of the rows beyond it on either side.
    slopes = np.zeros((2, len(tried.fit.kept)))
    columns = np.flatnonzero(tried.fit.kept)[[line, square]]
    slopes[:, columns] = [[1, 2 * x] for x in np.quantile(tried.sample_matrix[:, line], [_EACH_SIDE, 1 - _EACH_SIDE])]
    (first, last), errors = tried.fit.contrast(slopes)
    clear = np.all(np.abs([first, last]) > _CLEAR_SLOPE * errors * np.sqrt(tried.excess_dispersion))
    # On a parabola, a side's height goes with the square of the slope at its end.
    ends = np.quantile(tried.sample_matrix[:, line], [0.025, 0.975])
    sides = np.square(tried.fit.coefficients[columns[0]] + 2 * tried.fit.coefficients[columns[1]] * ends)
    clear &= sides.min() >= _LOPSIDED * sides.max()
    # An inverse link, or a reciprocal of the response, turns the curve over.
    lower, upper = tried.fit.to_response(np.quantile(tried.fit.linear, [0.25, 0.75]))
    falls_first = first > 0 if upper < lower else first < 0
    return ("trough" if falls_first else "peak") if clear and first * last < 0 else None


def _aic(fit: Fit, base: Fit) -> float:
    """Up to a constant that models of one family share. A quasi family's is on the dispersion of the `base`."""
    if fit.family.name == "gaussian":
        return fit.n * log(fit.deviance) + 2 * fit.df_model if fit.deviance > 0 else -inf
    if fit.family.quasi:
        return fit.deviance / base.dispersion + 2 * fit.df_model
    return fit.fit_statistics.aic


def _changes(evidence: Evidence, codes: Sequence[str]) -> Iterator[Revision]:
    columns = list(curves(evidence))[:_COLUMNS] if evidence.terms.any() else []
    try:
        yield from _logarithms(evidence, columns)
        if "non_constant_variance" in codes:
            yield from _powers(evidence)
        if "non_linearity" in codes:
            yield from _squares(evidence, columns)
        # In a table of counts, a missing interaction shows as overdispersion.
        if "non_linearity" in codes or "overdispersion" in codes:
            yield from _interactions(evidence)
        if "unequal_slopes" in codes and (slopes := unequal_slopes.check(evidence)):
            pair, product = slopes.facts["interaction"], slopes.facts["product"]
            yield Revision("interaction", _changed(evidence, add=[product]), tuple(pair), new=product)
        yield from _families(evidence, codes)
        if "non_linearity" in codes:
            yield from _smooths(evidence, columns)
    except InputError:
        return  # the formula is at one of its limits


def _uses(evidence: Evidence, column: str) -> list[Node]:
    return [node for node in evidence.fit.candidate.formula.variables if column in names_in(node)]


def _changed(evidence: Evidence, swap: dict[Node, str] | None = None, add: Sequence[str] = ()) -> Candidate:
    candidate = evidence.fit.candidate
    return replace(candidate, formula=rewritten(candidate.formula, swap=swap, add=add))


def _loggable(evidence: Evidence, column: str) -> bool:
    """On every row, fitted or held out. Over a narrow range the logarithm is nearly straight, and changes nothing."""
    values = evidence.dataset.table[column].values
    return evidence.dataset.table[column].kind == "number" and bool(0 < 2 * values.min() <= values.max())


def _logarithms(evidence: Evidence, columns: Sequence[str]) -> Iterator[Revision]:
    formula = evidence.fit.candidate.formula
    logs = {name: f"log({deparse(Name(name))})" for name in formula.columns}
    plain = [name for name in columns if _uses(evidence, name) == [Name(name)] and _loggable(evidence, name)]
    for name in plain:
        yield Revision("log", _changed(evidence, {Name(name): logs[name]}), (name,), deparse(Name(name)), logs[name])
    every = [name for name in formula.predictors if _uses(evidence, name) == [Name(name)] and _loggable(evidence, name)]
    if evidence.fit.family.link_name == "log" and len(every) > 1:  # a power law
        old, new = ", ".join(deparse(Name(name)) for name in every), ", ".join(logs[name] for name in every)
        yield Revision("logs", _changed(evidence, {Name(name): logs[name] for name in every}), tuple(every), old, new)
    response = formula.response
    if not evidence.fit.least_squares or not isinstance(response, Name) or formula.offsets:
        return
    if _loggable(evidence, response.name):
        logged: dict[Node, str] = {response: logs[response.name]}
        jacobian = -float(np.log(evidence.fit.response[evidence.used]).sum())
        yield Revision("log_response", _changed(evidence, logged), (), deparse(response), logged[response], jacobian)
        for names in dict.fromkeys((tuple(plain[:1]), tuple(plain)) if plain else ()):
            swap = logged | {Name(name): logs[name] for name in names}
            old, new = ", ".join(map(deparse, swap)), ", ".join(swap.values())
            yield Revision("log_both", _changed(evidence, swap), names, old, new, jacobian)


def _powers(evidence: Evidence) -> Iterator[Revision]:
    """The steps on either side of the logarithm, for a spread that grows with the mean more slowly or faster."""
    response, y = evidence.fit.candidate.formula.response, evidence.fit.response[evidence.used]
    if not evidence.fit.least_squares or not isinstance(response, Name) or evidence.fit.candidate.formula.offsets:
        return
    old, lowest = deparse(response), evidence.dataset.table[response.name].values.min()
    for kind, new, power in (("root", f"sqrt({old})", 0.5), ("reciprocal", f"I(1/{old})", -1)):
        if lowest > 0 or (lowest == 0 and power > 0):
            slopes = abs(power) * np.maximum(y, y[y > 0].min() / 2) ** (power - 1)  # a root is upright at 0
            yield Revision(kind, _changed(evidence, {response: new}), (), old, new, float(np.log(slopes).sum()))


def _squares(evidence: Evidence, columns: Sequence[str]) -> Iterator[Revision]:
    for name in columns:
        node, *others = _uses(evidence, name)
        if not others and (isinstance(node, Name) or (isinstance(node, Call) and node.function.startswith("log"))):
            square = f"I({deparse(node)}^2)"
            yield Revision("square", _changed(evidence, add=[square]), (name,), deparse(node), square)


def _interactions(evidence: Evidence) -> Iterator[Revision]:
    if pair := missed_interaction(evidence):
        product = ":".join(pair.values())
        yield Revision("interaction", _changed(evidence, add=[product]), tuple(pair), new=product)


def _families(evidence: Evidence, codes: Sequence[str]) -> Iterator[Revision]:
    family, candidate = evidence.fit.family, evidence.fit.candidate
    if family.name == "poisson" and "overdispersion" in codes:
        options = candidate.options.model_copy(update={"family": "negative_binomial"})
        yield Revision("negative_binomial", replace(candidate, options=options))
    if family.name != "gaussian" and "non_linearity" in codes:
        link = "cloglog" if family.link_name == "logit" else family.safest_link
        if link != family.link_name:
            options = candidate.options.model_copy(update={"link": link})
            yield Revision("link", replace(candidate, options=options), new=link)


def _smooths(evidence: Evidence, columns: Sequence[str]) -> Iterator[Revision]:
    terms = evidence.fit.candidate.formula.terms
    for name in columns:
        nodes, distinct = _uses(evidence, name), len(np.unique(evidence.fit.table[name].values))
        if distinct < _SMOOTH_VALUES or any(name in term.columns and len(term.columns) > 1 for term in terms):
            continue
        inner = deparse(Name(name))
        if len(nodes) == 1 and isinstance(nodes[0], Call) and nodes[0].function.startswith("log"):
            inner = deparse(nodes[0])  # the author's scale is kept
        own = [number for number, term in enumerate(terms, 1) if name in term.columns]
        width = int(np.isin(evidence.terms, own).sum())
        new = f"s({inner}, k = {min(2 * width + 2, distinct)})" if width > 7 else f"s({inner})"
        old = " + ".join(map(deparse, nodes))
        yield Revision("smooth", _changed(evidence, dict.fromkeys(nodes, new)), (name,), old, new)
