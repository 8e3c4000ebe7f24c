"""Every table, figure and listing of a report, by the names that an author may use."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache

from reportgen.document.blocks import Block, Equation, Figure, Paragraph, TableColumn, Tabular, Verbatim
from reportgen.document.text import Inline, Reference, Text
from reportgen.document.walk import map_blocks, map_inlines
from reportgen.errors import InputError, did_you_mean
from reportgen.report.chapter import Chapter
from reportgen.report.context import Item, OnRequest, Teaching

Exhibit = Figure | Tabular | Verbatim | Equation

_STEP = re.compile(r"""\[\s*["'“‘](.*?)["'”’]\s*\]""")


def block_of(item: Item) -> Block:
    return item.block if isinstance(item, Teaching | OnRequest) else item


def map_item(item: Item, change: Callable[[Block], Block]) -> Item:
    return replace(item, block=change(item.block)) if isinstance(item, Teaching | OnRequest) else change(item)


class Catalogue:
    """A chapter's blocks, with ids that no other chapter has."""

    def __init__(self, chapter: Chapter, prefix: str = "", model: str | None = None) -> None:
        self.chapter, self.prefix = chapter, prefix
        self._model = model  # named in captions, for one model among several
        self.items = cache(self._items)
        self._of_model = cache(self._catalogue_of)

    def text(self, text: Text) -> Text:
        """With its references leading to this chapter's exhibits."""
        paragraph = self._block(Paragraph(text))
        assert isinstance(paragraph, Paragraph)
        return paragraph.text

    def own(self, name: str) -> Exhibit | None:
        model, _, rest = name.rpartition(".")
        if model in self.chapter.models:
            return self._of_model(model).own(rest)
        return next((block for block in self._exhibits() if block.id == self.prefix + name), None)

    def find(self, path: str) -> list[Exhibit]:
        """An exhibit's name, perhaps after a model's. Where no model wins, a plain name stands for each model's."""
        model, _, name = path.rpartition(".")
        if model:
            return self._of_model(model).find(name) if model in self.chapter.models else []
        if found := self.own(name):
            return [found]
        if self.chapter.models and self.chapter.selected is None:
            return [block for model in self.chapter.models for block in self._of_model(model).find(name)]
        return self._nothing_to_list(name)

    def names(self) -> list[str]:
        own = [block.id.removeprefix(self.prefix) for block in self._exhibits()]
        if self.chapter.models and self.chapter.selected is None:
            own += self._of_model(next(iter(self.chapter.models))).names()
        return sorted(set(own))

    def _exhibits(self) -> Iterator[Exhibit]:
        blocks = (block_of(item) for section in self.chapter.sections for item in self.items(section))
        return (block for block in blocks if isinstance(block, Exhibit) and block.id)

    def _items(self, section: str) -> list[Item]:
        build = self.chapter.sections.get(section)
        with self.chapter.context.job.locating():
            items = build(self.chapter.context) if build else []
        return [map_item(item, self._block) for item in items]

    def _catalogue_of(self, model: str) -> Catalogue:
        if model == self.chapter.selected:
            return self
        with self.chapter.context.job.locating():
            chapter = self.chapter.models[model]()
        number = list(self.chapter.models).index(model) + 1
        return Catalogue(chapter, f"{self.prefix}m{number}-", model if len(self.chapter.models) > 1 else None)

    def _nothing_to_list(self, name: str) -> list[Exhibit]:
        """Whether these exist depends on the data, and next week's data must not stop the build."""
        context = self.chapter.context
        if not self.chapter.models or not context.prose.has(f"absent.{name}"):
            return []
        columns = (TableColumn(context.say(f"absent.{name}"), "left"),)
        table = self._block(Tabular(name, context.say(f"absent.{name}_caption"), columns, ()))
        assert isinstance(table, Tabular)
        return [table]

    def _block(self, block: Block) -> Block:
        def relinked(inline: Inline) -> Text:
            return (replace(inline, target=self.prefix + inline.target) if isinstance(inline, Reference) else inline,)

        def renamed(block: Block) -> Block:
            if self._model and isinstance(block, Figure | Tabular) and block.caption:
                lead = self.chapter.context.say("titles.of_model", name=self._model)
                block = replace(block, caption=(*lead, " ", *block.caption))
            if isinstance(block, Exhibit) and block.id:
                block = replace(block, id=self.prefix + block.id)
            return map_inlines(block, relinked)

        return map_blocks([block], renamed)[0] if self.prefix else block


class Exhibits:
    def __init__(self, chapters: Mapping[str, Chapter], appendix: Mapping[str, Exhibit]) -> None:
        self.catalogues = {
            name: Catalogue(chapter, f"a{number}-" if name else "")
            for number, (name, chapter) in enumerate(chapters.items(), 1)
        }
        self._appendix = appendix

    def find(self, path: str, within: str) -> list[Exhibit]:
        """`within` is the analysis whose text or list names the exhibit."""
        path = _STEP.sub(r".\1", path).strip(". ")
        places = [(within, path)] if within in self.catalogues else []
        for name in self.catalogues:
            leads = (f"analyses.{name}.", f"{name}.")
            places += [(name, path.removeprefix(lead)) for lead in leads if path.startswith(lead)]
        for name, rest in places:
            if found := self.catalogues[name].find(rest.removeprefix("models.")):
                return found
        if path in self._appendix:
            return [self._appendix[path]]
        raise self._unknown(path, places[-1] if places else None)

    def _unknown(self, path: str, place: tuple[str, str] | None) -> InputError:
        if place is None:
            first = next(iter(self.catalogues), "first")
            return InputError(f'this report has no exhibit "{path}". Name its analysis too, as in {first}.{path}.')
        catalogue = self.catalogues[place[0]]
        model, _, name = place[1].rpartition(".")
        if model and model not in catalogue.chapter.models:
            owners = [*catalogue.chapter.models, *filter(None, self.catalogues)]
            hint = did_you_mean(model, owners) or f" The choices are: {', '.join(owners[:30])}."
            return InputError(f'"{model}", in "{path}", is no model or analysis of this report.{hint}')
        names = catalogue.names()
        whose = f'the analysis "{place[0]}"' if place[0] else "this report"
        return InputError(f'{whose} has no exhibit "{path}".{did_you_mean(name, names)} It has: {", ".join(names)}.')
