"""What a reader needs to repeat the analyses."""

from __future__ import annotations

from collections.abc import Callable

import numpy
import scipy

from reportgen.document.blocks import Block, Bullets, Paragraph, Verbatim
from reportgen.document.text import Text
from reportgen.report.context import Item, OnRequest, Wording, sentences
from reportgen.results.analysis import Results
from reportgen.spec.job import Job
from reportgen.version import __version__


def build(job: Job, results: Results, script: Callable[[], str]) -> list[Item]:
    versions = {"reportgen": __version__, "numpy": numpy.__version__, "scipy": scipy.__version__}
    settings = {**job.public_params, **({"as_of": job.as_of.isoformat()} if job.dated else {})}
    wording = Wording(job)
    origin = wording.say("appendix.origin", versions=versions, settings=settings)
    return [
        *_with_fingerprints(wording, results, origin),
        Verbatim(public_spec(job, results, numbers_only=True).strip(), "spec", "yaml"),
        OnRequest(Verbatim(script().strip(), "r_script", "r")),
    ]


def _with_fingerprints(wording: Wording, results: Results, origin: Text) -> list[Block]:
    """One fingerprint goes in the sentence, and several in a list above it."""
    first_use: dict[tuple[str | None, str], str] = {}
    for name, analysis in results.analyses.items():
        first_use.setdefault((analysis.data.source, analysis.data.sha256), name)
    listed, lines = len(first_use) > 1, []
    for (_, sha256), name in first_use.items():
        source = wording.prose.markup("appendix.source", data=results.analyses[name].data, analysis=listed and name)
        key = "appendix.listed_fingerprint" if listed else "appendix.fingerprint"
        lines.append(wording.say(key, source=source, sha256=sha256))
    if not listed:
        return [sentences([*lines, origin])]
    return [wording.paragraph("appendix.fingerprints"), Bullets.of(lines), Paragraph(origin)]


def public_spec(job: Job, results: Results, *, numbers_only: bool = False) -> str:
    used = {name for analysis in results.analyses.values() for name in analysis.data.names_used}
    return job.public_spec(used, numbers_only=numbers_only)
