"""One report with what a scheduled run adds to it: expectations, and changes since the last run."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from reportgen.data import Sources
from reportgen.document.blocks import Block
from reportgen.document.text import plain
from reportgen.pipeline import study
from reportgen.report.context import Context
from reportgen.report.sections import expectations
from reportgen.results.analysis import Analysis
from reportgen.results.store import to_json
from reportgen.scheduling.expect import check_expectations
from reportgen.spec.job import Job

if TYPE_CHECKING:
    from reportgen.scheduling.history import Entry, Past


@dataclass(frozen=True)
class Composed:
    analysis: Analysis
    opening: tuple[Block, ...]  # for the top of page one
    extras: Mapping[str, Any]  # for the results file
    failures: tuple[str, ...]  # the expectations that were not met, in words
    entry: Entry | None = None  # for the history; None where there is nothing new to store


def compose(job: Job, sources: Sources, past: Past | None = None) -> Composed:
    analysis = study(job, sources)
    context = Context(analysis, job)
    checked = check_expectations(job, analysis)
    unmet = [expectations.failure(context, expectation) for expectation in checked if not expectation.met]
    # An undated run stores no date, so that its results are the same bytes on any day.
    as_of = job.as_of if job.dated or past is not None else None
    extras = {"run": {"as_of": as_of, "params": job.public_params, "group": job.group}, "expectations": checked}
    composed = Composed(analysis, expectations.build(context, unmet), extras, tuple(map(plain, unmet)))
    return composed if past is None else _with_changes(composed, context, past)


def _with_changes(composed: Composed, context: Context, past: Past) -> Composed:
    from reportgen.report.sections import changes

    stored = to_json(replace(composed.analysis, predictions=None), composed.extras)
    found, entry = past.followed_by(stored)
    opening = (*composed.opening, *changes.build(context, found))
    return replace(composed, opening=opening, extras={**composed.extras, "changes": found}, entry=entry)
