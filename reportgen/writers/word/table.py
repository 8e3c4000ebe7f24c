"""One part of a table as a Word table."""

from reportgen.document.blocks import Tabular
from reportgen.writers import tables
from reportgen.writers.word.runs import Format, Runs, paragraph, twips

_MARGIN = 3.0  # points at each side of a cell, as in the style "ReportTable"


def table_xml(table: Tabular, fitted: tables.Fitted, part: tables.Part, runs: Runs) -> str:
    widths = [twips(width * fitted.size) for width in part.widths]
    body = "".join(_row(table, number, fitted, part, runs) for number in (None, *range(len(table.rows))))
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return (
        f'<w:tbl><w:tblPr><w:tblStyle w:val="ReportTable"/><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        '<w:jc w:val="center"/><w:tblLayout w:type="fixed"/><w:tblLook w:val="0620" w:firstRow="1"/></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{body}</w:tbl>"
    )


def _row(table: Tabular, number: int | None, fitted: tables.Fitted, part: tables.Part, runs: Runs) -> str:
    """`number` is None for the header."""
    last = number == len(table.rows) - 1
    keep = number is None or fitted.stays_with_next(number, len(table.rows)) or (last and bool(table.note))
    strong = number is None or number in table.emphasized
    styles = Format(frozenset({"strong"} if strong else ()), fitted.size if fitted.shrunk else None)
    cells = []
    for index, width in zip(part.columns, part.widths, strict=True):
        column, measured = table.columns[index], fitted.measured[index]
        properties, align = "<w:keepNext/>" * keep, tables.alignment(column, measured)
        if measured.figures and number is not None:
            indent = measured.padding(number, width) * fitted.size - _MARGIN
            properties, align = properties + f'<w:ind w:left="{-twips(_MARGIN)}" w:right="{twips(indent)}"/>', "right"
        text = runs.text(column.header if number is None else table.rows[number][index], styles)
        content = paragraph("TableText", text, f'{properties}<w:jc w:val="{align}"/>')
        bottom = '<w:vAlign w:val="bottom"/>' * (number is None)
        size = f'<w:tcW w:w="{twips(width * fitted.size)}" w:type="dxa"/>'
        cells.append(f"<w:tc><w:tcPr>{size}{bottom}</w:tcPr>{content}</w:tc>")
    return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * (number is None)}</w:trPr>{''.join(cells)}</w:tr>"
