"""Which sections a report has, in what order, and what each shows."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from reportgen.document.blocks import Block, Bullets, Callout, Heading, Paragraph, Verbatim
from reportgen.document.text import Styled, Text, capitalized
from reportgen.report import notices
from reportgen.report.author.placements import Placements
from reportgen.report.chapter import Chapter
from reportgen.report.context import Item, OnRequest, Teaching, Wording, sentences
from reportgen.report.exhibits import Catalogue, Exhibit, Exhibits, block_of
from reportgen.report.sections.summary import brief_exhibits
from reportgen.spec.job import Job
from reportgen.spec.keys import Section


class Outline:
    """A lone regression is a report of several sections. Any other analysis is one section."""

    def __init__(
        self, job: Job, chapters: Mapping[str, Chapter], appendix: list[Item], citable: Collection[str] | None
    ) -> None:
        self._job, self._appendix = job, appendix
        self._wording = chapters[""].context if "" in chapters else Wording(job)
        own = {block.id: block for block in map(block_of, appendix) if isinstance(block, Exhibit)}
        exhibits = Exhibits(chapters, own)
        self._catalogues = exhibits.catalogues
        self._author = Placements(job, chapters, exhibits, citable)
        self._broken = job.broken or {}
        self.abstract = self._author.abstract
        self.blocks = self._author.with_referred(list(self._whole_report()))

    def _whole_report(self) -> Iterator[Block]:
        spec, lone = self._job.spec, self._catalogues.get("")
        if lone and "summary" in lone.chapter.sections and spec.show is None:
            yield from self._author.texts.get(("text",), ())
            yield from self._in_sections(self._job, lone, level=1)
            return
        listed = ("summary", "analyses", "appendix") if len(self._catalogues) > 1 else ("analyses", "appendix")
        for index, section in enumerate(spec.report.sections or _sections(listed)):
            own = self._author.texts.get(("report", "sections", index), [])
            if section.use == "analyses":
                yield from self._section(section, index, own, level=1)
                yield from (block for job in self._job.analyses.values() for block in self._analysis(job))
            elif section.use == "summary" and spec.report.summary:
                yield from self._section(section, index, [*own, *self._findings()], level=1)
            else:
                built_in = self._shown(self._job, self._appendix) if section.use == "appendix" else []
                yield from self._section(section, index, [*own, *built_in], level=1)

    def _in_sections(self, job: Job, catalogue: Catalogue, level: int) -> Iterator[Block]:
        report = job.spec.report
        brief = report.preset == "brief" and report.sections is None
        listed = ["summary"] if brief else [*catalogue.chapter.sections, "appendix"]
        for index, section in enumerate(report.sections or _sections(listed)):
            items = self._appendix if section.use == "appendix" and not job.name else catalogue.items(section.use or "")
            if section.use == "summary" and not report.summary and not job.name:
                items = []
            body = [*self._author.texts.get((*job.key, "report", "sections", index), ()), *self._shown(job, items)]
            yield from self._section(section, index, body, level, catalogue.prefix)
        if brief:
            exhibits = {name: block for name in catalogue.names() if (block := catalogue.own(name))}
            yield from self._unplaced(brief_exhibits(exhibits))

    def _section(
        self, section: Section, index: int, body: list[Block], level: int, prefix: str = ""
    ) -> Iterator[Block]:
        title: Text = (section.title,) if section.title else ()
        if not title and section.use not in (None, "analyses"):
            title = self._wording.say(f"titles.{section.use}")
        if title and body:
            yield Heading(title, level, id=f"{prefix}section-{section.use or index + 1}")
        yield from (replace(b, level=min(b.level + level - 1, 4)) if isinstance(b, Heading) else b for b in body)

    def _analysis(self, job: Job) -> Iterator[Block]:
        if job.name:
            yield Heading((title_of(job),), id=f"analysis-{list(self._job.analyses).index(job.name) + 1}")
        if job.name in self._broken:
            yield Callout("failure", self._wording.say("titles.broken"), (Verbatim(str(self._broken[job.name])),))
            return
        yield from self._author.texts.get((*job.key, "text"), ())
        catalogue = self._catalogues.get(job.name)
        if catalogue and job.name and job.spec.report.sections is not None:
            yield from self._in_sections(job, catalogue, level=2)
            return
        if catalogue and job.spec.report.prose:
            said = (part(catalogue.chapter.context) for part in (catalogue.chapter.finding, *catalogue.chapter.further))
            yield from (Paragraph(catalogue.text(sentences(part).text)) for part in said if any(part))
        if job.spec.show is not None:
            for entry in self._author.lists[job.name]:
                if not isinstance(entry, str):
                    yield entry
                elif catalogue:
                    yield from self._shown(job, catalogue.items(entry))
        elif catalogue:
            yield from self._main(job, catalogue)
        if catalogue and job.spec.report.prose:
            yield from notices.failed_checks(catalogue.chapter.context)

    def _main(self, job: Job, catalogue: Catalogue) -> list[Block]:
        if catalogue.chapter.main is None:
            return self._shown(job, [item for name in catalogue.chapter.sections for item in catalogue.items(name)])
        first = (next(filter(None, map(catalogue.own, choices)), None) for choices in catalogue.chapter.main)
        return list(self._unplaced([block for block in first if block]))

    def _findings(self) -> list[Block]:
        """The first sentence of each analysis's finding."""
        items = []
        for catalogue in self._catalogues.values():
            context = catalogue.chapter.context
            wanted = context.job.spec.report.prose and catalogue.chapter.summarized
            if wanted and (finding := catalogue.chapter.finding(context)):
                title = title_of(context.job)
                lead: Text = (Styled("strong", (title if title[-1] in ".?!:" else f"{title}.",)),)
                items.append(sentences([lead, catalogue.text(finding[0]), notices.doubt(context)]).text)
        return [Bullets.of(items)] if items else []

    def _shown(self, job: Job, items: Sequence[Item]) -> list[Block]:
        report = job.spec.report
        blocks: list[Block] = []
        for item in items:
            block = block_of(item)
            optional = isinstance(item, OnRequest) or (isinstance(item, Teaching) and report.preset != "coursework")
            wanted = not optional or getattr(block, "id", "") in self._author.referred
            if wanted and (report.prose or not isinstance(block, Paragraph | Bullets | Callout)):
                blocks += self._unplaced([block])
        # A subheading goes when everything under it has gone.
        pairs = pairwise([*blocks, Heading(())])
        return [block for block, after in pairs if not (isinstance(block, Heading) and isinstance(after, Heading))]

    def _unplaced(self, blocks: Sequence[Block]) -> Iterator[Block]:
        """An exhibit appears once: where the author puts it, or else at its first chance."""
        for block in blocks:
            id = block.id if isinstance(block, Exhibit) else ""
            if id not in self._author.placed:
                self._author.placed.update(filter(None, [id]))
                yield block


def _sections(names: Sequence[str]) -> list[Section]:
    return [Section.model_validate({"use": name}) for name in names]


def title_of(job: Job) -> str:
    return job.spec.title or capitalized(re.sub(r"[_\s]+", " ", job.name))
