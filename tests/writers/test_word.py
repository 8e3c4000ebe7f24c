import shutil
import subprocess
from io import BytesIO
from zipfile import ZipFile

import docx
import pdfplumber
import PIL.Image
import pytest

from reportgen.document.blocks import Image, Look, Paragraph, Verbatim
from reportgen.writers import write
from reportgen.writers.paper import TEXT_WIDTH
from tests.writers.samples import AWKWARD, SHAPES, document, everything, figure, png, table


def word(source):
    return write("docx", source, "report")["report.docx"]


def opened(source):
    return docx.Document(BytesIO(word(source)))


def test_headings_tables_captions_and_equations_are_word_s_own():
    report = opened(everything(png()))
    styled = {paragraph.style.name: paragraph.text for paragraph in report.paragraphs}
    assert styled["Title"] == " ".join(AWKWARD)
    assert styled["Heading 2"].split() == ["1.1", "Results"]
    assert styled["Caption"] == "Figure 1. Plot number 1."
    assert [cell.text for cell in report.tables[0].columns[0].cells] == ["Term", *AWKWARD]
    fields = [instruction.split()[:2] for instruction in report.element.xpath("//w:instrText/text()")]
    assert [field for field in fields if field[0] == "SEQ"] == [["SEQ", "Table"], ["SEQ", "Figure"]]
    assert report.element.xpath("//wp:docPr/@descr") == ["Description 1"]
    assert report.element.xpath("//m:oMathPara//m:acc//m:t/text()") == ["mpg"]
    assert len(report.element.xpath("//w:numPr")) == 3
    assert "PAGE" in report.sections[0].footer.part.element.xml


def test_standard_errors_and_summaries_stay_together():
    rows = [row for n in range(10) for row in ([f"term{n}", "1.5"], ["", "(0.25)"])]
    report = opened(document(table(["Term", "b"], rows), Verbatim("x\n" * 30)))
    estimate, error = report.tables[0].rows[9:11]
    assert error.cells[0].text == estimate.cells[0].text == "term4"
    assert [row.cells[1].paragraphs[0].paragraph_format.keep_with_next for row in (estimate, error)] == [True, None]
    assert report.paragraphs[-1].paragraph_format.keep_together


def test_every_style_and_cross_reference_exists():
    report = opened(everything(png()))
    used = report.element.xpath("//w:pStyle/@w:val | //w:rStyle/@w:val | //w:tblStyle/@w:val")
    assert set(used) <= {style.style_id for style in report.styles}
    references = [text.split()[1] for text in report.element.xpath("//w:instrText/text()") if "REF" in text]
    targets = references + report.element.xpath("//w:hyperlink/@w:anchor")
    assert len(targets) == 3
    assert set(targets) <= set(report.element.xpath("//w:bookmarkStart/@w:name"))
    assert not any(relationship.is_external for relationship in report.part.rels.values())


@pytest.mark.parametrize("name", SHAPES)
def test_every_cell_is_in_a_table_no_wider_than_the_text(name):
    report = opened(document(SHAPES[name]))
    cells = set(report.element.xpath("//w:tc//w:t/text()"))
    assert {cell for row in SHAPES[name].rows for (cell,) in row} <= cells
    assert all(sum(column.width.pt for column in table.columns) <= TEXT_WIDTH + 1 for table in report.tables)


def test_the_look_is_followed_and_nothing_else_is_recorded():
    source = document(Paragraph(("bell\x07",)), look=Look("letter", 12, 2), title="t" * 300)
    report = opened(source)
    assert report.sections[0].page_width.pt == 612
    assert report.styles.element.xpath("w:docDefaults//w:sz/@w:val") == ["24"]
    assert report.styles["Body Text"].paragraph_format.line_spacing > 2
    assert (report.core_properties.author, report.core_properties.modified) == ("", source.created)
    assert {entry.date_time[0] for entry in ZipFile(BytesIO(word(source))).infolist()} == {1980}


def test_an_author_s_pictures_are_kept_in_proportion():
    drawing = Image("image/svg+xml", b'<svg xmlns="http://www.w3.org/2000/svg" width="20in" viewBox="0 0 4 1"/>')
    logo, picture = opened(document(figure(drawing), look=Look(logo=png(1, 200)))).inline_shapes
    assert (logo.width.pt, logo.height.pt) == pytest.approx((42, 42), abs=0.1)
    assert (picture.width.pt, picture.height.pt) == (TEXT_WIDTH, TEXT_WIDTH / 4)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not on PATH")
def test_libreoffice_opens_it(tmp_path):
    (tmp_path / "report.docx").write_bytes(word(everything(png())))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "report.docx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)
    text = " ".join(page.extract_text() for page in pdfplumber.open(tmp_path / "report.pdf").pages)
    assert all(string in text for string in (*AWKWARD, "See Table 1", "Figure 1. Plot number 1."))


def test_an_svg_has_a_png_twin_that_holds_no_other_file(tmp_path):
    PIL.Image.new("RGB", (4, 4), "red").save(tmp_path / "other.png")
    shapes = f'<rect width="40" height="20" fill="blue"/><image href="{tmp_path}/other.png" width="40" height="20"/>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="2in" viewBox="0 0 40 20">{shapes}</svg>'.encode()
    report = opened(document(figure(Image("image/svg+xml", svg))))
    twin, vector = (report.part.related_parts[id].blob for id in report.element.xpath("//@r:embed"))
    bitmap = PIL.Image.open(BytesIO(twin))
    assert (vector, bitmap.size, bitmap.getpixel((200, 100))) == (svg, (400, 200), (0, 0, 255, 255))
