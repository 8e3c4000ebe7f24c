"""All that the rest of the program may ask of a kind of analysis."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from reportgen.data import Dataset
from reportgen.data.plan import FindNeeds
from reportgen.report.chapter import Chapter
from reportgen.report.context import Context
from reportgen.results.analysis import Analysis
from reportgen.spec.job import Job
from reportgen.spec.keys import Spec

Result = TypeVar("Result", bound=Analysis)


@dataclass(frozen=True)
class AnalysisKind(Generic[Result]):
    needs: FindNeeds  # its columns, before any cell is read
    run: Callable[[Spec, Dataset], Result]  # its numbers, with no words
    chapter: Callable[[Context[Result]], Chapter]  # its finding, and its exhibits by name
    r_code: Callable[[Job, Result, bool], str]  # the same in R; the flag leaves out inline data
