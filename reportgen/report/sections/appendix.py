"""What a reader needs to repeat the analyses."""

from __future__ import annotations

from collections.abc import Callable

import numpy
import scipy

from reportgen.document.blocks import Verbatim
from reportgen.report.context import Item, OnRequest, Wording
from reportgen.results.analysis import Results
from reportgen.spec.job import Job
from reportgen.version import __version__


def build(job: Job, results: Results, script: Callable[[], str]) -> list[Item]:
    versions = {"reportgen": __version__, "numpy": numpy.__version__, "scipy": scipy.__version__}
    settings = {**job.public_params, **({"as_of": job.as_of.isoformat()} if job.dated else {})}
    sources = {(one.data.source, one.data.sha256): one.data for one in results.analyses.values()}
    return [
        Wording(job).paragraph("appendix.origin", sources=list(sources.values()), versions=versions, settings=settings),
        Verbatim(public_spec(job, results, numbers_only=True).strip(), "spec", "yaml"),
        OnRequest(Verbatim(script().strip(), "r_script", "r")),
    ]


def public_spec(job: Job, results: Results, *, numbers_only: bool = False) -> str:
    used = {name for analysis in results.analyses.values() for name in analysis.data.names_used}
    return job.public_spec(used, numbers_only=numbers_only)
