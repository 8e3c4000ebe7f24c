"""The numbering definitions behind Word's bulleted and numbered lists."""

from reportgen.document.blocks import Bullets
from reportgen.writers.word.runs import twips

INDENT = 18.0  # points


class Lists:
    def __init__(self) -> None:
        self._lists: list[tuple[Bullets, float]] = []

    def new(self, bullets: Bullets, indent: float) -> str:
        """The paragraph properties of an item. Each list has its own definition, so that it counts afresh."""
        self._lists.append((bullets, indent))
        return f'<w:numPr><w:ilvl w:val="0"/><w:numId w:val="{len(self._lists)}"/></w:numPr>'

    def definitions(self) -> str:
        abstract, concrete = "", ""
        for id, (bullets, indent) in enumerate(self._lists, start=1):
            kind, marker = ("decimal", "%1.") if bullets.numbered else ("bullet", "•")
            abstract += (
                f'<w:abstractNum w:abstractNumId="{id}"><w:lvl w:ilvl="0"><w:start w:val="{bullets.start}"/>'
                f'<w:numFmt w:val="{kind}"/><w:lvlText w:val="{marker}"/><w:lvlJc w:val="left"/>'
                f'<w:pPr><w:ind w:left="{twips(indent + INDENT)}" w:hanging="{twips(INDENT)}"/></w:pPr>'
                "</w:lvl></w:abstractNum>"
            )
            concrete += f'<w:num w:numId="{id}"><w:abstractNumId w:val="{id}"/></w:num>'
        return abstract + concrete
