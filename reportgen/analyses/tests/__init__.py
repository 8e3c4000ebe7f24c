"""A hypothesis test: `test`."""

from __future__ import annotations

from reportgen.analyses.kind import AnalysisKind
from reportgen.analyses.tests.chapter import chapter
from reportgen.analyses.tests.rcode import r_code
from reportgen.analyses.tests.result import Tested
from reportgen.analyses.tests.sample import needs
from reportgen.data import Dataset
from reportgen.spec.keys import Spec


def run(spec: Spec, dataset: Dataset) -> Tested:
    from reportgen.analyses.tests import methods  # scipy.stats is slow to import, and `check` does not need it

    return methods.run(spec, dataset)


KIND = AnalysisKind(needs, run, chapter, r_code)
