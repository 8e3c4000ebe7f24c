"""Running text as WordprocessingML. It is written as XML because building it object by object is far slower."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.part import Part

from reportgen.document.text import Inline, Link, Math, Note, Styled, Text, plain
from reportgen.writers.maths.omml import omml
from reportgen.writers.xml import escaped

# In the order that the schema asks for.
_FORMATS = {
    "code": '<w:rStyle w:val="Code"/>',
    "link": '<w:rStyle w:val="Hyperlink"/>',
    "strong": "<w:b/>",
    "emphasis": "<w:i/>",
    "subscript": '<w:vertAlign w:val="subscript"/>',
    "superscript": '<w:vertAlign w:val="superscript"/>',
}
_EXCLUDES = {"link": "code", "superscript": "subscript"}


@dataclass(frozen=True)
class RunFormat:
    styles: frozenset[str] = frozenset()
    size: float | None = None  # points, where the paragraph's style does not give it

    def plus(self, style: str) -> RunFormat:
        return RunFormat(self.styles | {style}, self.size)

    @cached_property
    def xml(self) -> str:
        chosen = [
            xml for name, xml in _FORMATS.items() if name in self.styles and _EXCLUDES.get(name) not in self.styles
        ]
        if self.size:
            before_scripts = sum("vertAlign" not in xml for xml in chosen)
            chosen.insert(before_scripts, f'<w:sz w:val="{int(2 * self.size)}"/>')
        return f"<w:rPr>{''.join(chosen)}</w:rPr>" if chosen else ""


PLAIN = RunFormat()
STRONG = PLAIN.plus("strong")
_RAISED = PLAIN.plus("superscript")


def twips(points: float) -> int:
    return round(20 * points)


def paragraph(style: str, content: str, properties: str = "", *, keep_next: bool = False, whole: bool = False) -> str:
    """`keep_next` keeps it on the page of the next paragraph, and `whole` on one page."""
    if whole:
        properties = "<w:keepLines/>" + properties
    if keep_next:
        properties = "<w:keepNext/>" + properties
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{content}</w:p>'


def run(text: str, styles: RunFormat = PLAIN) -> str:
    return f'<w:r>{styles.xml}<w:t xml:space="preserve">{escaped(text)}</w:t></w:r>'


def field(instruction: str, result: str, styles: RunFormat = PLAIN) -> str:
    return field_start(instruction, styles) + result + FIELD_END


def field_start(instruction: str, styles: RunFormat = PLAIN) -> str:
    steps = (
        '<w:fldChar w:fldCharType="begin"/>',
        f'<w:instrText xml:space="preserve"> {instruction} </w:instrText>',
        '<w:fldChar w:fldCharType="separate"/>',
    )
    return "".join(f"<w:r>{styles.xml}{step}</w:r>" for step in steps)


FIELD_END = '<w:r><w:fldChar w:fldCharType="end"/></w:r>'


@dataclass
class Runs:
    part: Part
    labels: Mapping[str, str]  # such as "Table 2", by id

    def __post_init__(self) -> None:
        self._bookmarks: dict[str, int] = {}
        self._placed: set[str] = set()
        self.notes: list[Note] = []

    def text(self, text: Text, styles: RunFormat = PLAIN) -> str:
        return "".join(self._inline(inline, styles) for inline in text)

    def footnotes(self, part: Part) -> str:
        """The content of the notes' own part, which from here on holds the links. It opens with Word's rule."""
        self.part = part
        xml = '<w:footnote w:type="separator" w:id="0"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>'
        for note in self.notes:
            words = f"<w:r>{_RAISED.xml}<w:footnoteRef/></w:r>{self.text((' ', *note.content))}"
            xml += f'<w:footnote w:id="{note.number}">{paragraph("FootnoteText", words)}</w:footnote>'
        return xml

    def bookmark(self, id: str, content: str) -> str:
        if not id or id in self._placed:
            return content
        self._placed.add(id)
        name, number = self._name(id), self._bookmarks[id]
        return f'<w:bookmarkStart w:id="{number}" w:name="{name}"/>{content}<w:bookmarkEnd w:id="{number}"/>'

    def _name(self, id: str) -> str:
        """Word limits a bookmark's name, and hides those that start with an underscore."""
        return f"_Ref{self._bookmarks.setdefault(id, len(self._bookmarks) + 1):06}"

    def _inline(self, inline: Inline, styles: RunFormat) -> str:
        match inline:
            case str():
                return run(inline.replace("\n", " "), styles)
            case Styled(style, content):
                return self.text(content, styles.plus("emphasis" if style == "variable" else style))
            case Math(tex):
                return omml([tex])
            case Note() if inline in self.notes:  # in the first column of a table that was split
                return self._inline(inline.mark, styles)
            case Note(_, number):
                self.notes.append(inline)
                return f'<w:r>{_RAISED.xml}<w:footnoteReference w:id="{number}"/></w:r>'
            case Link():
                return self._link(inline, styles)
        return ""

    def _link(self, link: Link, styles: RunFormat) -> str:
        if not link.safe:
            return self.text(link.content, styles)
        if not link.target.startswith("#"):
            id = self.part.relate_to(re.sub(r"\s", "%20", link.target), RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
            return f'<w:hyperlink r:id="{id}">{self.text(link.content, styles.plus("link"))}</w:hyperlink>'
        target, words = link.target[1:], self.text(link.content, styles)
        if plain(link.content).split() == self.labels.get(target, "").split():
            # A cross-reference follows its caption when the reader adds a table or a figure.
            return field(f"REF {self._name(target)} \\h \\* MERGEFORMAT", words)
        return f'<w:hyperlink w:anchor="{self._name(target)}">{words}</w:hyperlink>'
