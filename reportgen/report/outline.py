"""Which sections a report has, in what order, and what each preset shows of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from reportgen.document.blocks import Block, Bullets, Callout, Equation, Figure, Heading, Paragraph, Tabular, Verbatim
from reportgen.document.walk import walk
from reportgen.errors import Fault, InputError
from reportgen.report.author.assets import section_text
from reportgen.report.context import Context, Item, OnRequest, Teaching
from reportgen.report.sections import (
    appendix,
    comparison,
    data,
    diagnostics,
    method,
    model,
    performance,
    predictions,
    summary,
)
from reportgen.spec.choices import SectionName
from reportgen.spec.keys import Section

SECTIONS: dict[SectionName, Callable[[Context], list[Item]]] = {
    "summary": summary.build,
    "data": data.build,
    "method": method.build,
    "comparison": comparison.build,
    "model": model.build,
    "performance": performance.build,
    "diagnostics": diagnostics.build,
    "predictions": predictions.build,
    "appendix": appendix.build,
}


@dataclass(frozen=True)
class Outline:
    abstract: list[Block]
    blocks: list[Block]


def outline(context: Context) -> Outline:
    spec = context.job.spec
    items = cache(lambda name: SECTIONS[name](context))

    def exhibits() -> dict[str, Block]:
        blocks = (i.block if isinstance(i, Teaching | OnRequest) else i for name in SECTIONS for i in items(name))
        return {b.id: b for b in blocks if isinstance(b, Figure | Tabular | Verbatim | Equation) and b.id}

    brief = spec.report.preset == "brief" and spec.report.sections is None
    sections = spec.report.sections or [Section(use=name) for name in SECTIONS if name == "summary" or not brief]
    own = _own_words(context, sections, exhibits)

    blocks: list[Block] = []
    for index, section in enumerate(sections):
        built_in = _shown(context, items(section.use), own) if section.use else ()
        if body := [*own.sections.get(index, ()), *built_in]:
            title = (section.title,) if section.title else context.say(f"titles.{section.use}") if section.use else ()
            blocks += [Heading(title, id=f"section-{section.use or index + 1}"), *body] if title else body
    if brief:
        blocks += [block for block in summary.brief_exhibits(exhibits()) if block.id not in own.placed]
    _check_references(own, [*own.abstract, *blocks])
    return Outline(own.abstract, blocks)


@dataclass(frozen=True)
class _OwnWords:
    abstract: list[Block]
    sections: dict[int, list[Block]]
    placed: set[str]
    referred: dict[str, Fault]


def _own_words(context: Context, sections: list[Section], exhibits: Callable[[], dict[str, Block]]) -> _OwnWords:
    job = context.job
    if not job.spec.abstract and not any(section.text or section.file for section in sections):
        return _OwnWords([], {}, set(), {})
    from reportgen.report.author.reader import Reader  # Markdown is loaded only for a report that has some

    reader = Reader(context, exhibits())
    abstract = reader.read(job.spec.abstract or "", ("abstract",))
    texts = {}
    for index, section in enumerate(sections):
        texts[index] = reader.read(*section_text(job, index, section), section.file)
    if reader.faults:
        raise InputError(reader.faults)
    return _OwnWords(abstract, texts, reader.placed, reader.referred)


def _shown(context: Context, items: list[Item], own: _OwnWords) -> Iterator[Block]:
    report = context.job.spec.report
    blocks = []
    for item in items:
        block = item.block if isinstance(item, Teaching | OnRequest) else item
        id = getattr(block, "id", "")
        optional = isinstance(item, OnRequest) or (isinstance(item, Teaching) and report.preset != "coursework")
        worded = isinstance(block, Paragraph | Bullets | Callout)
        if id not in own.placed and (not optional or id in own.referred) and (report.prose or not worded):
            blocks.append(block)
    # A subheading goes when everything under it has gone.
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if not (isinstance(block, Heading) and (following is None or isinstance(following, Heading))):
            yield block


def _check_references(own: _OwnWords, blocks: list[Block]) -> None:
    numbered = {block.id for block in walk(blocks) if isinstance(block, Figure | Tabular) and block.caption}
    message = '"{0}" is not a numbered table or figure in this report. Place it with {{{{ show.{0} }}}}.'
    if faults := [replace(at, message=message.format(id)) for id, at in own.referred.items() if id not in numbered]:
        raise InputError(faults)
