"""A report's tables as DataFrames."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.analyses.tests.result import Tested
from reportgen.api.picking import Picker
from reportgen.errors import InputError
from reportgen.results.analysis import Analysis
from reportgen.results.common import stored_fields
from reportgen.results.description import Description
from reportgen.results.regression import Models
from reportgen.results.scores import Scores

if TYPE_CHECKING:
    import pandas as pd


class Tables(Picker):
    def summary(self, model: str | None = None) -> str:
        """R's `summary()` text."""
        return self._model(model).summary

    def coefficients(self, model: str | None = None) -> pd.DataFrame:
        """Where a coefficient is the log of a ratio, columns such as `odds_ratio` and `odds_ratio_low` follow."""
        found = self._model(model)
        frame = _frame(map(asdict, found.coefficients), "term")
        for suffix, column in {"": "estimate", "_low": "conf_low", "_high": "conf_high"}.items():
            if found.ratio and column in frame:
                with np.errstate(over="ignore"):
                    frame[f"{found.ratio}_ratio{suffix}"] = np.exp(frame[column])
        return frame

    def anova(self, type: int = 2, model: str | None = None) -> pd.DataFrame:
        """The Type I, II or III table."""
        if type not in (1, 2, 3):
            raise InputError(f"there is no Type {type} table. Ask for type 1, 2 or 3.")
        fit = self._regression(model).reported
        tables = {3: fit.anova_type3} | ({1: fit.anova.type1, 2: fit.anova.type2} if fit.anova else {})
        return _frame(map(asdict, tables.get(type, ())), "term")

    def regression_table(self) -> pd.DataFrame:
        """A column for each model; rows by term and statistic, with N and the measures of fit last, under "fit"."""
        import pandas as pd

        terms: dict[tuple[str, str], dict[str, float]] = {}
        foot: dict[tuple[str, str], dict[str, float]] = {}
        models = self._of_kind(Models, "models").models
        for model in models:
            for row in model.coefficients:
                term = f"{row.outcome}: {row.term}" if hasattr(row, "outcome") else row.term
                for statistic in ("estimate", "std_error", "p_value"):
                    terms.setdefault((term, statistic), {})[model.name] = getattr(row, statistic)
            for label, value in {"N": model.fit.n, **model.fit.table_rows()}.items():
                foot.setdefault(("fit", label), {})[model.name] = value
        index = pd.MultiIndex.from_tuples([*terms, *foot], names=["term", "statistic"])
        return pd.DataFrame([*terms.values(), *foot.values()], index, [model.name for model in models])

    def hypotheses(self, model: str | None = None) -> pd.DataFrame:
        tests = self._model(model).hypotheses.items()
        return _frame(({"hypothesis": name, **stored_fields(test)} for name, test in tests), "hypothesis")

    def means(self, model: str | None = None, *, pairs: bool = False) -> pd.DataFrame:
        """Adjusted means, or their differences, on the coefficients' scale. `response` is transformed back."""
        rows = (
            {"means": name, **stored_fields(row), "response": row.response.value}
            for name, means in self._model(model).means.items()
            for row in (means.pairs if pairs else means.levels)
        )
        return _frame(rows, "means", *(("first", "second") if pairs else ("level",)))

    def marginal_effects(self, model: str | None = None) -> pd.DataFrame:
        return _frame(map(stored_fields, self._model(model).marginal_effects), "term")

    def scores(self) -> pd.DataFrame:
        """A row for each candidate and each set of rows on which it was scored."""
        rows = (
            {"model": model.name, "set": name, **_with_ends(scores)}
            for model in self._of_kind(Models, "models").models
            if model.metrics
            for name, scores in model.metrics.sets.items()
        )
        return _frame(rows, "model", "set")

    def test(self, table: str = "test") -> pd.DataFrame:
        """A hypothesis test in one row, or its "effect_sizes", "effects", "posthoc", "groups" or "counts"."""
        found = self._of_kind(Tested, "test")
        test, parts = found.test, ("effect_sizes", "effect_intervals", "posthoc", "effects")
        intervals = {key: asdict(one) for key, one in test.effect_intervals.items()}
        sizes = [{"measure": key, "value": value} | intervals.get(key, {}) for key, value in test.effect_sizes.items()]
        tables = {
            "test": _frame([{key: value for key, value in stored_fields(test).items() if key not in parts}], "method"),
            "effect_sizes": _frame(sizes, "measure"),
            "effects": _frame(map(stored_fields, test.effects), "term"),
            "posthoc": _frame(map(asdict, test.posthoc), "first", "second"),
            "groups": _frame(map(asdict, found.groups), "group"),
            "counts": _frame(map(asdict, found.counts), "level"),
        }
        return tables[_one_of(tables, table)]

    def describe(self, table: str | None = None) -> pd.DataFrame:
        """A description's "numbers", "counts", "comparisons", "correlations" or "estimates"; by default, the first."""
        found = self._of_kind(Description, "description").describe
        tables = ("numbers", "counts", "comparisons", "correlations", "estimates")
        rows = getattr(found, _one_of(tables, table)) if table else found.numbers or found.counts
        return _frame(map(asdict, rows), *(("first", "second") if table == "correlations" else ("column",)))

    def findings(self) -> pd.DataFrame:
        """What limits trust, the most severe first."""
        import pandas as pd

        rows = [(one.code, one.severity, dict(one.facts)) for one in self._of_kind(Analysis, "results").findings]
        return pd.DataFrame(rows, columns=["code", "severity", "facts"])


def _with_ends(scores: Scores) -> dict[str, Any]:
    intervals = (scores.intervals or {}).items()
    ends = {f"{name}_{end}": getattr(one, end) for name, one in intervals for end in ("low", "high")}
    return asdict(replace(scores, folds=None, intervals=None)) | ends


def _one_of(tables: Iterable[str], name: str) -> str:
    if name not in tables:
        raise InputError(f'there is no table "{name}". Use one of: {", ".join(tables)}.')
    return name


def _frame(rows: Iterable[dict[str, Any]], *index: str) -> pd.DataFrame:
    """Without the columns that do not apply to this kind of model."""
    import pandas as pd

    frame = pd.DataFrame(list(rows))
    return frame if frame.empty else frame.set_index(list(index)).dropna(axis="columns", how="all")
