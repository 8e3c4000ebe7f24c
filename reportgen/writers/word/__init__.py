"""A Word document with real styles, tables, captions and equations, so that it can be edited."""

from __future__ import annotations

from copy import deepcopy
from datetime import UTC
from io import BytesIO
from string import Template
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import docx
from docx.document import Document as WordDocument
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import XmlPart
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Pt

from reportgen.document.blocks import Document, Look
from reportgen.resources import TEMPLATES
from reportgen.writers import verbatim
from reportgen.writers.outline import running_title
from reportgen.writers.paper import BOTTOM, NOTE_SIZE, TOP, Paper
from reportgen.writers.tables import TABLE_SIZE
from reportgen.writers.word.body import Body
from reportgen.writers.word.runs import Runs, field, paragraph, run
from reportgen.writers.xml import printable

_SIZES = {
    "normal": 1,
    "title": 1.8,
    "section": 1.25,
    "subsection": 1.1,
    "small": TABLE_SIZE,
    "note": NOTE_SIZE,
    "code": verbatim.SIZE,
}
_LONGEST_PROPERTY = 255


def write(document: Document, stem: str) -> dict[str, bytes]:
    word = docx.Document()
    _set_styles(word, document.look)
    body = Body(word.part, document)
    _fill(word.element.body, body.whole())
    _fill(word.part.numbering_part.element, body.lists.definitions())
    if body.runs.notes:
        _add_footnotes(word, body.runs)
    _set_pages(word, document)
    _set_properties(word, document)
    return {f"{stem}.docx": _undated(word)}


def _fill(element: BaseOxmlElement, xml: str) -> None:
    root = parse_xml(f"<w:root {nsdecls('w', 'm', 'r', 'wp', 'a', 'pic')}>{xml}</w:root>")
    # A copy declares its own namespaces. Without them, lxml moves a large table in quadratic time.
    element[:] = [deepcopy(child) for child in root]


def _add_footnotes(word: WordDocument, runs: Runs) -> None:
    root = parse_xml(f"<w:footnotes {nsdecls('w')}/>")
    part = XmlPart(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, root, word.part.package)
    _fill(root, runs.footnotes(part))
    word.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    word.settings.element.insert(0, parse_xml(f'<w:footnotePr {nsdecls("w")}><w:footnote w:id="0"/></w:footnotePr>'))


def _set_styles(word: WordDocument, look: Look) -> None:
    sizes = {name: round(2 * look.font_size * share) for name, share in _SIZES.items()}
    template = Template((TEMPLATES / "word" / "styles.xml").read_text(encoding="utf-8"))
    styles = template.substitute(sizes, line=round(240 * 1.08 * look.line_spacing))
    word.styles.element[:] = parse_xml(styles)[:]
    # Without this, Word opens the file in its compatibility mode.
    _fill(
        word.settings.element,
        '<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" '
        'w:val="15"/></w:compat>',
    )


def _set_pages(word: WordDocument, document: Document) -> None:
    word.element.body.get_or_add_sectPr()
    section, paper = word.sections[0], Paper.of(document.look)
    section.page_width, section.page_height = Pt(paper.width), Pt(paper.height)
    section.left_margin = section.right_margin = Pt(paper.side)
    section.top_margin, section.bottom_margin = Pt(TOP), Pt(BOTTOM)
    section.header_distance = section.footer_distance = Pt(32)
    section.gutter = Pt(0)
    section.different_first_page_header_footer = True
    _fill(section.header.part.element, paragraph("Header", run(running_title(document))))
    for footer in (section.footer, section.first_page_footer):
        _fill(footer.part.element, paragraph("Footer", field("PAGE", run("1"))))


def _set_properties(word: WordDocument, document: Document) -> None:
    properties = word.core_properties
    properties.title = printable(document.title)[:_LONGEST_PROPERTY]
    properties.author = printable("; ".join(document.authors))[:_LONGEST_PROPERTY]
    properties.comments = properties.last_modified_by = ""
    properties.created = properties.modified = document.created.astimezone(UTC)
    # The library's blank document brings a thumbnail of itself and a second copy of its own styles.
    for relationships in (word.part.package.rels, word.part.rels):
        for id, relationship in list(relationships.items()):
            if relationship.reltype == RELATIONSHIP_TYPE.THUMBNAIL or "stylesWithEffects" in relationship.reltype:
                del relationships[id]


def _undated(word: WordDocument) -> bytes:
    """The archive without the clock and the system that ZIP entries record."""
    dated, undated = BytesIO(), BytesIO()
    word.save(dated)
    with ZipFile(dated) as source, ZipFile(undated, "w") as target:
        for name in source.namelist():
            entry = ZipInfo(name)
            entry.create_system = 0
            target.writestr(entry, source.read(name), ZIP_DEFLATED)
    return undated.getvalue()
