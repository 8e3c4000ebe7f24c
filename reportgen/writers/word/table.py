"""One part of a table as a Word table."""

from dataclasses import replace

from reportgen.document.blocks import Tabular
from reportgen.writers import tables
from reportgen.writers.word.runs import RunFormat, Runs, paragraph, twips

_MARGIN = 3.0  # points at each side of a cell, as in the style "ReportTable"
_STRETCH = 1.15


def table_xml(table: Tabular, fitted: tables.Fitted, part: tables.Part, runs: Runs, room: float) -> str:
    # Columns are measured in our own face. Spare room goes to a wider one that the reader's machine may substitute.
    stretch = min(room / (sum(part.widths) * fitted.size), _STRETCH)
    part = replace(part, widths=tuple(width * stretch for width in part.widths))
    widths = [twips(width * fitted.size) for width in part.widths]
    rows = (_row(table, number, fitted, part, runs) for number in tables.rows_of(table, part))
    body = _header(table, fitted, part, runs) + "".join(rows)
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return (
        f'<w:tbl><w:tblPr><w:tblStyle w:val="ReportTable"/><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        '<w:jc w:val="center"/><w:tblLayout w:type="fixed"/><w:tblLook w:val="0620" w:firstRow="1"/></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{body}</w:tbl>"
    )


def _header(table: Tabular, fitted: tables.Fitted, part: tables.Part, runs: Runs) -> str:
    cells = []
    for index, width in zip(part.columns, part.widths, strict=True):
        column = table.columns[index]
        align = f'<w:jc w:val="{tables.alignment(column, fitted.measured[index])}"/>'
        content = paragraph("TableText", runs.text(column.header, _format(fitted, strong=True)), align, keep_next=True)
        cells.append(_cell(content, width * fitted.size, '<w:vAlign w:val="bottom"/>'))
    return f"<w:tr><w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>{''.join(cells)}</w:tr>"


def _row(table: Tabular, number: int, fitted: tables.Fitted, part: tables.Part, runs: Runs) -> str:
    above_note = number == len(table.rows) - 1 and bool(table.note)
    keep = number in fitted.kept_with_next or above_note
    styles = _format(fitted, strong=number in table.emphasized)
    spacing = '<w:spacing w:before="0"/>' if tables.continues(table, number) else ""
    cells = []
    for index, width in zip(part.columns, part.widths, strict=True):
        measured = fitted.measured[index]
        if measured.figures:
            indent = measured.padding(number, width) * fitted.size - _MARGIN
            align = f'<w:ind w:left="{-twips(_MARGIN)}" w:right="{twips(indent)}"/><w:jc w:val="right"/>'
        else:
            align = f'<w:jc w:val="{tables.alignment(table.columns[index], measured)}"/>'
        content = paragraph("TableText", runs.text(table.rows[number][index], styles), spacing + align, keep_next=keep)
        cells.append(_cell(content, width * fitted.size, "" if index else _label_merge(table, number)))
    return f"<w:tr><w:trPr><w:cantSplit/></w:trPr>{''.join(cells)}</w:tr>"


def _label_merge(table: Tabular, number: int) -> str:
    """A label spans its standard errors' row too, so that wrapping it does not part them from their estimates."""
    if tables.continues(table, number):
        return "<w:vMerge/>"
    return '<w:vMerge w:val="restart"/>' if tables.continues(table, number + 1) else ""


def _cell(content: str, points: float, properties: str = "") -> str:
    return f'<w:tc><w:tcPr><w:tcW w:w="{twips(points)}" w:type="dxa"/>{properties}</w:tcPr>{content}</w:tc>'


def _format(fitted: tables.Fitted, strong: bool) -> RunFormat:
    sized = RunFormat(size=fitted.size if fitted.shrunk else None)
    return sized.plus("strong") if strong else sized
