"""The kinds of analysis. A new one is a module with a `KIND`, its key in the spec, a prose file and a line here."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from reportgen.analyses.kind import AnalysisKind
from reportgen.spec.keys import Spec

KINDS = {
    "models": "reportgen.analyses.regression.kind",
    "side_by_side": "reportgen.analyses.side_by_side",
    "describe": "reportgen.analyses.describe",
    "plot": "reportgen.analyses.plot",
    "test": "reportgen.analyses.tests",
}


def kind_of(spec: Spec) -> AnalysisKind[Any]:
    """A kind is imported only for a spec that uses it."""
    (question,) = spec.questions
    name = "side_by_side" if spec.evaluation.side_by_side and spec.models else question
    kind: AnalysisKind[Any] = import_module(KINDS[name]).KIND
    return kind
