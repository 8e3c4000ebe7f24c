"""A Cox model in the layout of R's `summary(coxph(...))`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import isnan

import numpy as np

from reportgen.models.cox.fit import CoxFit, cluster_scores
from reportgen.models.cox.results import CoxStatistics
from reportgen.models.glm.printout import tables
from reportgen.models.glm.printout.numbers import column, number, p_values
from reportgen.results.model import Coefficient, RCall
from reportgen.tails import chi_squared_tail

_INDEPENDENCE = "  (Only the Wald and robust score tests allow for dependence within clusters.)"


def summary_text(fit: CoxFit, call: RCall, rows: Sequence[Coefficient], whole: CoxStatistics, level: float) -> str:
    lines = tables.call_heading("coxph", fit.candidate.formula.text, **call.options)
    if not fit.df_model:
        lines += ["Null model", f"  log likelihood= {number(whole.log_likelihood)}", f"  n= {fit.n}"]
    else:
        lines += [f"  n= {fit.n}, number of events= {fit.events}", "", *_tables(fit, rows, level), ""]
        concordance, error = (number(round(value, 3)) for value in (whole.concordance, whole.concordance_std_error))
        lines += [f"Concordance= {concordance}  (se = {error} )", *_tests(fit)]
    return "\n".join(line.rstrip() for line in lines)


@np.errstate(over="ignore")
def _tables(fit: CoxFit, rows: Sequence[Coefficient], level: float) -> list[str]:
    names, chances = [row.term for row in rows], [row.p_value for row in rows]
    slopes, errors, low, high = np.array([(r.estimate, r.std_error, r.conf_low, r.conf_high) for r in rows]).T
    sizes = {"coef": slopes, "exp(coef)": np.exp(slopes), "se(coef)": np.zeros(len(rows))}
    sizes["se(coef)"][fit.columns - 1] = np.sqrt(np.linalg.inv(fit.likelihood.information).diagonal()) / fit.ranges
    if fit.clusters is not None:
        sizes["robust se"] = np.nan_to_num(errors)
    texts = _with_na(tables.estimate_cells(np.concatenate(list(sizes.values())).tolist()))
    first = {head: texts[place * len(rows) : (place + 1) * len(rows)] for place, head in enumerate(sizes)}
    first["z"] = _with_na(tables.statistic_cells([row.statistic for row in rows]))
    first["Pr(>|z|)"] = _with_na(p_values(chances, tables.DIGITS - 1))
    percent = f"{100 * level:g}"
    logs = {"exp(coef)": slopes, "exp(-coef)": -slopes, f"lower .{percent}": low, f"upper .{percent}": high}
    second = {head: _with_na(column(np.exp(values), tables.DIGITS)) for head, values in logs.items()}
    return [*tables.starred_lines(names, first, chances), "", *tables.grid_lines(names, second)]


def _with_na(cells: Iterable[str]) -> list[str]:
    return [cell.replace("NaN", "NA") for cell in cells]


def _tests(fit: CoxFit) -> list[str]:
    df, null = fit.df_model, fit.null

    def line(name: str, statistic: float, degrees: str = f" on {df} df,   ") -> str:
        chance = chi_squared_tail(statistic, df)
        shown = "NA" if isnan(chance) else p_values([chance], 1)[0]
        return f"{name}= {number(round(statistic, 2), tables.DIGITS)} {degrees}p={shown}"

    lines = [
        line("Likelihood ratio test", 2 * (fit.likelihood.value - null.value)),
        line("Wald test            ", df * fit.joint_test(fit.columns)[0]),
        line("Score (logrank) test ", float(null.score @ null.step)),
    ]
    if fit.clusters is not None:
        scores = cluster_scores(null, fit.clusters)
        lines[-1] += line(",   Robust ", float(null.score @ np.linalg.pinv(scores.T @ scores) @ null.score), " ")
        lines += ["", _INDEPENDENCE]
    return lines
