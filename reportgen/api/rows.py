"""Predictions, fitted values and residuals, under the index of the rows that they are for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from reportgen.analyses.regression.predictions import predict
from reportgen.analyses.regression.study import FittedRegression
from reportgen.api.picking import Picker
from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.formula import names_in
from reportgen.metrics.classes import ClassTarget
from reportgen.models import kind_of

if TYPE_CHECKING:
    import pandas as pd


class RowMethods(Picker):
    def predict(self, frame: pd.DataFrame, model: str | None = None) -> pd.DataFrame:
        """A row for each row of `frame`, which needs only the model's predictors, or what they are derived from."""
        import pandas as pd

        if not isinstance(frame, pd.DataFrame):
            raise InputError(f"predict() takes a pandas DataFrame, and was given a {type(frame).__name__}.")
        analysis = self._fitted(model)
        fit, code = analysis.fit, analysis.dataset.code_frame
        assert code is not None
        new, formula = code(frame, fit.candidate), fit.candidate.formula
        outcomes = set(names_in(formula.response)) - set(formula.predictors)
        new = new.select(name for name in new.columns if name not in outcomes)
        records, summary, _ = predict(fit, analysis.scorer, new, None, analysis.confidence)
        given = ("row", *summary.inputs.values())
        return pd.DataFrame({name: one for name, one in records.columns.items() if name not in given}, frame.index)

    def predictions(self, model: str | None = None) -> pd.DataFrame:
        """A row for each row of the spec's `predict`."""
        import pandas as pd

        analysis = self._fitted(model)
        if (records := analysis.predictions) is None:
            return pd.DataFrame()
        index = analysis.dataset.new_index
        return pd.DataFrame(dict(records.columns), index.labels(records.columns["row"]) if index else None)

    def fitted(self, model: str | None = None) -> pd.Series[float] | pd.DataFrame:
        """For the rows that the model was fitted to. A response of several classes has a column for each."""
        analysis = self._fitted(model)
        return _by_row(analysis, kind_of(analysis.fit.candidate).augment(analysis.fit)["fitted"], "fitted")

    def residuals(self, model: str | None = None, *, type: str | None = None) -> pd.Series[float] | pd.DataFrame:
        """For the same rows. The default type is R's."""
        analysis = self._fitted(model)
        types = kind_of(analysis.fit.candidate).augment(analysis.fit)
        del types["fitted"]
        if (type := type or next(iter(types))) not in types:
            raise InputError(f'this model has no residuals of type "{type}". Use one of: {", ".join(types)}.')
        return _by_row(analysis, types[type], type)

    def _fitted(self, model: str | None) -> FittedRegression:
        analysis = self._regression(model)
        assert isinstance(analysis, FittedRegression)
        return analysis


def _by_row(analysis: FittedRegression, values: Floats, name: str) -> pd.Series[float] | pd.DataFrame:
    import pandas as pd

    table, own = analysis.fit.table, analysis.dataset.index
    index = own.labels(table.rows) if own else pd.Index(table.rows, name="row")
    if isinstance(target := analysis.scorer.target(table), ClassTarget):
        return pd.DataFrame(values, index, target.levels, copy=True)
    return pd.Series(values, index, name=name, copy=True)
