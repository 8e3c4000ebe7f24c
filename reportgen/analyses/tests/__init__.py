"""A hypothesis test: `test`."""

from __future__ import annotations

from reportgen.analyses.kind import AnalysisKind
from reportgen.analyses.tests.chapter import chapter
from reportgen.analyses.tests.methods import run
from reportgen.analyses.tests.rcode import r_code
from reportgen.analyses.tests.sample import needs

KIND = AnalysisKind(needs, run, chapter, r_code)
