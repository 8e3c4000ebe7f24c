"""All that the author wrote, and the exhibits that they placed or referred to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial

from reportgen.document.blocks import Block, Figure, Tabular
from reportgen.document.text import Inline, Reference, Text
from reportgen.document.walk import map_inlines, walk
from reportgen.errors import InputError, Key, blame
from reportgen.report.author.assets import AuthorText, texts_of
from reportgen.report.chapter import Chapter
from reportgen.report.exhibits import Exhibit, Exhibits
from reportgen.spec.faults import Faults
from reportgen.spec.job import Job


class Placements:
    def __init__(self, job: Job, chapters: Mapping[str, Chapter], exhibits: Exhibits) -> None:
        self._job, self._chapters, self._exhibits = job, chapters, exhibits
        self.placed: set[str] = set()
        self.referred: dict[str, Exhibit] = {}
        self.texts: dict[Key, list[Block]] = {}
        self.lists: dict[str, list[Exhibit | str]] = {}  # each analysis's `show`; a string is one of its sections
        faults = Faults(job)
        for text in texts_of(job):
            with faults.of(job.analyses.get(text.analysis, job)):
                self.texts[text.place] = self._read(text)
        for name, own in job.analyses.items():
            with faults.of(own):
                self.lists[name] = list(self._listed(own))
        faults.settle()

    @property
    def abstract(self) -> list[Block]:
        return self.texts.get(("abstract",), [])

    def place(self, path: str, within: str) -> list[Exhibit]:
        blocks = self._exhibits.find(path, within)
        if any(block.id in self.placed for block in blocks):
            raise InputError(f'"{path}" is shown twice. Refer to it with {{{{ ref.{path} }}}}.')
        self.placed.update(block.id for block in blocks)
        return blocks

    def refer(self, path: str, within: str) -> str:
        """The id of the exhibit."""
        block, *others = self._exhibits.find(path, within)
        if others:
            raise InputError(f'each model has its own "{path}". Name one, as in ref.MODEL.{path.rpartition(".")[2]}.')
        if not (isinstance(block, Figure | Tabular) and block.caption):
            raise InputError(f'"{path}" is not a numbered table or figure. Place it with {{{{ show.{path} }}}}.')
        self.referred[block.id] = block
        return block.id

    def with_referred(self, blocks: list[Block]) -> list[Block]:
        """An exhibit that is referred to, and that no section shows, follows the words that first refer to it."""
        shown = {block.id for block in walk([*self.abstract, *blocks]) if isinstance(block, Exhibit)}
        absent = {id: exhibit for id, exhibit in self.referred.items() if id not in shown}
        result = []
        for block in blocks:
            result += [block, *(absent.pop(id) for id in (_targets(block) if absent else ()) if id in absent)]
        return [*absent.values(), *result]  # those that only the abstract refers to

    def _read(self, text: AuthorText) -> list[Block]:
        # Markdown is loaded only for a report that has some.
        from reportgen.report.author.markdown import MarkdownReader
        from reportgen.report.author.values import Values

        values = Values(self._job.analyses.get(text.analysis, self._job), self._chapters)
        place, refer = partial(self.place, within=text.analysis), partial(self.refer, within=text.analysis)
        return MarkdownReader(self._job, values, place, refer).read(text)

    def _listed(self, job: Job) -> Iterator[Exhibit | str]:
        chapter = self._chapters.get(job.name)
        for index, path in enumerate(job.spec.show or ()):
            with blame("show", index):
                if chapter and path in chapter.sections and not self._exhibits.catalogues[job.name].own(path):
                    yield path
                else:
                    # One that a text has placed stays there.
                    blocks = [block for block in self._exhibits.find(path, job.name) if block.id not in self.placed]
                    self.placed.update(block.id for block in blocks)
                    yield from blocks


def _targets(outer: Block) -> list[str]:
    found = []

    def note(inline: Inline) -> Text:
        if isinstance(inline, Reference) and not inline.aside:
            found.append(inline.target)
        return ()

    for block in walk([outer]):
        map_inlines(block, note)
    return found
