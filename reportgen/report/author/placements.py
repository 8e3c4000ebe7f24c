"""All that the author wrote, and the exhibits that they placed or referred to."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from functools import partial

from reportgen.document.blocks import Block, Figure, Tabular
from reportgen.document.text import Reference
from reportgen.document.walk import inlines, walk
from reportgen.errors import InputError, Key, blame
from reportgen.report.author.assets import OWN_ID, AuthorText, texts_of
from reportgen.report.chapter import Chapter
from reportgen.report.exhibits import Exhibit, Exhibits
from reportgen.spec.faults import Faults
from reportgen.spec.job import Job


class Placements:
    def __init__(
        self, job: Job, chapters: Mapping[str, Chapter], exhibits: Exhibits, citable: Collection[str] | None
    ) -> None:
        self._job, self._chapters, self._exhibits = job, chapters, exhibits
        self.placed: set[str] = set()
        self.referred: dict[str, Exhibit] = {}
        self.texts: dict[Key, list[Block]] = {}
        self.lists: dict[str, list[Exhibit | str]] = {}  # each analysis's `show`; a string is one of its sections
        faults = Faults(job)
        self._citable = citable
        texts = list(texts_of(job))
        self._own = [name for text in texts for name in _own_names(text)]
        for text in texts:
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
        if self._own.count(path) > 1:
            raise InputError(f'several tables or images are named "{path}". Rename all but one.')
        if path in self._own:
            return OWN_ID + path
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
        return MarkdownReader(self._job, values, place, refer, self._citable).read(text)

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


def _own_names(text: AuthorText) -> list[str]:
    """Of the author's tables and images, which any text may refer to, even an earlier one."""
    if "{#" not in text.markdown:
        return []
    from reportgen.report.author.syntax import parse

    return [node.meta["name"] for node in parse(text.markdown).walk(include_self=False) if node.meta.get("name")]


def _targets(outer: Block) -> list[str]:
    return [inline.target for inline in inlines([outer]) if isinstance(inline, Reference) and not inline.aside]
