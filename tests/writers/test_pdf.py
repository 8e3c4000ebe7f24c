import os
import random
import shutil
import subprocess
import sys
from dataclasses import replace
from io import BytesIO
from itertools import pairwise

import numpy as np
import pdfplumber
import pypdf
import pytest

from reportgen.document.blocks import Attachment, Bullets, Equation, Heading, Image, Look, Paragraph, Verbatim
from reportgen.document.plots import Axis, Panel, Plot, Points
from reportgen.document.text import Styled
from reportgen.drawing.figure import illustrated
from reportgen.errors import InputError
from reportgen.writers import write
from reportgen.writers.paper import BOTTOM, TEXT_WIDTH, TOP, Paper
from reportgen.writers.pdf import warm_up
from tests.writers.samples import AWKWARD, SHAPES, document, everything, figure, paragraph, png, svg, table


def pdf(source):
    return write("pdf", source, "report")["report.pdf"]


def pages(source):
    return pdfplumber.open(BytesIO(pdf(source))).pages


def body(page):
    return [char for char in page.chars if TOP - 5 < char["top"] < page.height - BOTTOM]


def squeezed(chars):
    return "".join("".join(char if isinstance(char, str) else char["text"] for char in chars).split())


def assert_inside_margins(printed):
    for page in printed:
        margin = (page.width - TEXT_WIDTH) / 2
        assert all(
            margin - 1 <= c["x0"] and c["x1"] <= page.width - margin + 1 for c in page.chars if c["text"].strip()
        )
        assert squeezed(c for c in page.chars if c["top"] >= page.height - BOTTOM) == str(page.page_number)


@pytest.mark.parametrize("name", SHAPES)
def test_every_cell_is_printed_inside_the_page(name):
    shape = SHAPES[name]
    printed = pages(document(paragraph(150), shape))
    text = squeezed(char for page in printed for char in body(page))
    for row in (*shape.rows, [column.header for column in shape.columns]):
        assert [cell for (cell,) in row if squeezed(cell) not in text] == []
    assert_inside_margins(printed)


@pytest.mark.parametrize("name", ["twelve models", "long names", "extreme values"])
def test_no_cell_runs_into_its_neighbour(name):
    for page in pages(document(SHAPES[name], look=Look(font_size=12))):
        chars = sorted((round(c["bottom"]), c["x0"], c["x1"]) for c in page.chars if c["text"].strip())
        assert all(a[0] != b[0] or a[2] - b[1] < 1.5 for a, b in pairwise(chars))


def test_a_long_table_repeats_its_header():
    printed = pages(document(table(["Level", "Count"], [[f"row{n}", "1"] for n in range(70)])))
    assert len(printed) == 2
    assert squeezed(body(printed[1])).startswith("LevelCount")


@pytest.mark.parametrize(("name", "split"), [("x", False), ("a long name " * 20, True)])
def test_only_a_table_of_few_lines_is_kept_whole(name, split):
    first, _ = pages(document(paragraph(810), table(["Term", "b"], [[name, "1.5"]] * 12), paragraph(200)))
    assert ("Table1." in squeezed(body(first))) == split


def test_a_lead_in_stays_with_what_it_introduces():
    _, second = pages(document(paragraph(980), Paragraph(("The script:",)), Verbatim("x\n" * 10)))
    assert squeezed(body(second)).startswith("Thescript:x")


def test_decimal_points_line_up():
    values = ["1,234.5", "−0.00123", "12.25", "<\u00a00.001", "1.23\u00a0×\u00a010¹⁴"]
    source = replace(table(["Term", "Estimate"], [["a", v] for v in values], emphasized=frozenset({2})), caption=())
    points = [char["x0"] for char in pages(document(source))[0].chars if char["text"] == "."]
    assert len(points) == 5
    assert max(points) - min(points) < 0.6


@pytest.mark.parametrize("columns", [80, 130, 200])
def test_verbatim_text_is_never_clipped(columns):
    line = "".join(str(n % 10) for n in range(columns))
    printed = pages(document(Verbatim(f"a\tb\n{line}")))
    assert line in squeezed(printed[0].chars)
    assert (line in printed[0].extract_text()) == (columns <= 130)
    assert_inside_margins(printed)


def test_long_words_and_equations_stay_inside_the_margins():
    name = "Wide_name" * 20
    parts = (r"\hat y = 1", *(rf"+ {n}.5 \times \text{{x{n}}}" for n in range(60)), rf"+ \text{{{'W' * 80}}}")
    printed = pages(document(Heading((name,)), Equation(parts), title=name))
    assert "59.5×x59" in squeezed(printed[0].chars)
    assert_inside_margins(printed)


def test_a_figure_taller_than_the_page_is_reduced():
    (page,) = pages(document(figure(svg(14)), title=""))[-1:]
    assert "Axislabel" in squeezed(body(page))
    assert "Figure1.Plotnumber1." in squeezed(body(page))


def test_text_appears_as_typed_in_our_own_fonts():
    printed = pages(everything(svg(2)))
    text = squeezed(char for page in printed for char in page.chars)
    assert all(text.count(squeezed(string)) >= 6 for string in AWKWARD)
    assert all("Report-" in char["fontname"] for page in printed for char in page.chars)


def test_bookmarks_contents_attachments_and_metadata():
    blocks = (Heading(("Data",), 1, "data", "1"), paragraph(1200), Heading(("Fit",), 2, "fit", "1.1"), paragraph(9))
    attachments = (Attachment("spec.yaml", b"data: a.csv", "The spec"),)
    reader = pypdf.PdfReader(BytesIO(pdf(document(*blocks, contents=True, attachments=attachments, authors=("Ann",)))))
    assert [reader.outline[0].title, reader.outline[1][0].title] == ["1 Data", "1.1 Fit"]
    assert "Fit2" in squeezed(reader.pages[0].extract_text().replace(".", ""))
    assert "Fuel economy" in reader.pages[1].extract_text()
    assert reader.attachments["spec.yaml"] == [b"data: a.csv"]
    assert (reader.metadata.author, reader.metadata.creation_date) == ("Ann", document().created)


def test_a_plot_s_labels_are_text_in_our_own_font():
    panel = Panel(Axis("Weight (kg)"), Axis("Économie <b>"), (Points(np.arange(9.0), np.arange(9.0)),))
    (page,) = pages(illustrated(document(figure(Plot((panel,)))), "svg"))
    assert "Weight(kg)Économie<b>" in squeezed(page.chars)
    assert all("Report-" in char["fontname"] for char in page.chars)
    assert [char["size"] for char in page.chars if char["text"] == "W"] == [pytest.approx(8.5, abs=0.05)]


def test_figures_have_alt_text():
    reader = pypdf.PdfReader(BytesIO(pdf(document(figure(svg(2))))))
    objects = (reader.get_object(number) for number in range(1, reader.trailer["/Size"] - 1))
    assert [item["/Alt"] for item in objects if isinstance(item, dict) and "/Alt" in item] == ["Description 1"]


def test_the_look_is_followed():
    look = Look("letter", 12, 2, logo=replace(png(1, 400), drawn=False), css="p { color: #f00 }")
    (page,) = pages(document(paragraph(40), look=look))
    first, second = [line for line in page.extract_text_lines() if line["chars"][0]["size"] == pytest.approx(12)][:2]
    assert (page.width, page.height) == (612, 792)
    assert second["top"] - first["top"] == pytest.approx(2 * 1.27 * 12, abs=0.1)
    assert first["chars"][0]["non_stroking_color"] == (1, 0, 0)
    assert len(page.images) == 1


def random_report(seed, **fields):
    rng, blocks = random.Random(seed), []
    for section in range(1, 7):
        blocks += [
            Heading((f"Section{section}",), 1, f"s{section}", str(section)),
            paragraph(rng.randint(20, 120), section),
        ]
        blocks += [figure(svg(rng.choice([1.8, 2.5, 3.6])), section), paragraph(rng.randint(30, 150))]
        blocks += [table(["Term", "b"], [["x", "1.5"]] * rng.randint(2, 14), f"t{section}"), paragraph(60)]
    return document(*blocks, **fields)


@pytest.mark.parametrize(("seed", "css"), [(1, ""), (2, ""), (3, ""), (5, "p { font-size: 13pt }")])
def test_a_gap_is_no_taller_than_an_exhibit_and_no_heading_is_stranded(seed, css):
    printed = pages(random_report(seed, look=Look(css=css)))
    for page in printed[:-1]:
        assert max(char["bottom"] for char in body(page)) - TOP > 0.6 * Paper.of(Look()).text_height
        assert not squeezed(body(page))[:-1].endswith("Section")


def lines_on(page):
    return len({round(char["bottom"]) for char in body(page)})


ENDINGS = {
    "paragraph": (paragraph(300),),
    "short sections": (Heading(("A",)), paragraph(100), Heading(("B",)), paragraph(30), paragraph(9)),
    "list": (Bullets(((paragraph(5),),) * 14),),
    "table": (table(["Term", "b"], [["x", "1.5"]] * 14),),
    "script": (Verbatim("x\n" * 19, language="r"),),
}


@pytest.mark.parametrize("name", ENDINGS)
def test_the_last_page_holds_more_than_a_few_lines(name, tmp_path):
    (tmp_path / "tight.css").write_text("")  # which would save some of these pages altogether
    _, last = pages(document(paragraph(800), *ENDINGS[name], look=Look(templates=tmp_path)))
    assert lines_on(last) >= 8


@pytest.mark.parametrize(("words", "count"), [(335, 1), (400, 2)])
def test_a_nearly_empty_last_page_is_saved_where_a_tighter_setting_can(words, count, tmp_path):
    blocks = (paragraph(words), figure(svg(2.5), 1), figure(svg(2.5), 2), Heading(("End",)), Verbatim("x\n" * 6))
    (tmp_path / "tight.css").write_text("")
    loose, printed = pages(document(*blocks, look=Look(templates=tmp_path))), pages(document(*blocks))
    assert (len(loose), len(printed)) == (2, count)
    assert count == 1 or [char["top"] for char in printed[0].chars] == [char["top"] for char in loose[0].chars]


@pytest.mark.parametrize(("language", "whole"), [("", True), ("r", False)])
def test_a_summary_stays_on_one_page_and_a_script_need_not(language, whole):
    first, _ = pages(document(paragraph(750), Verbatim("Q\n" * 30, language=language), paragraph(200)))
    assert ("Q" not in squeezed(body(first))) == whole


@pytest.mark.parametrize("words", [700, 720, 740])
def test_a_standard_error_stays_under_its_estimate(words):
    rows = [row for n in range(20) for row in ([f"term{n}", "1.5"], ["", "(0.25)"])]
    first, second = pages(document(paragraph(words), table(["Term", "b"], rows)))
    assert squeezed(body(first)).endswith("(0.25)")
    assert squeezed(body(second)).startswith("Termbterm")


def test_a_table_s_foot_stays_together():
    rows = [[f"term{n}", "1.5"] for n in range(20)] + [[f"foot{n}", "9"] for n in range(12)]
    _, second = pages(document(paragraph(520), table(["Term", "b"], rows, foot=12), paragraph(200)))
    assert squeezed(body(second)).startswith("Termbterm19")


def test_a_wrapped_label_does_not_part_an_estimate_from_its_standard_error():
    rows = [["a long name " * 12, "1.5"], ["", "(0.25)"], ["next", "2.5"]]
    (page,) = pages(document(table(["Term", "b"], rows)))
    tops = {word["text"]: word["top"] for word in page.extract_words()}
    assert tops["(0.25)"] - tops["1.5"] < 15
    assert tops["next"] - tops["name"] > 11


def test_a_long_name_in_a_crowded_table_is_not_broken():
    name = "neighbourhoodOld_Town:log(floor_area)"
    (page,) = pages(document(table(["Term", *"abcdefghijkl"], [[name, *["−12.345"] * 12]])))
    assert name in page.extract_text()


def test_no_file_is_loaded(tmp_path):
    (tmp_path / "private.png").write_bytes(png().content)
    (tmp_path / "private.css").write_text("h1::after { content: 'PRIVATE' }")
    picture, sheet = (tmp_path / "private.png").as_uri(), (tmp_path / "private.css").as_uri()
    drawing = f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><image href="{picture}"/></svg>'
    look = Look(css=f"@import url({sheet}); h1::before {{ content: url({picture}) }}")
    (page,) = pages(document(figure(Image("image/svg+xml", drawing.encode())), look=look))
    assert page.images == []
    assert "PRIVATE" not in page.extract_text()


@pytest.mark.parametrize("format", ["html", "pdf", "docx", "md"])
@pytest.mark.parametrize("media_type", ["image/png", "image/svg+xml"])
def test_an_unreadable_image_is_the_input_s_fault(format, media_type):
    with pytest.raises(InputError, match='"Description 1" cannot be read'):
        write(format, document(figure(Image(media_type, b"not a picture"))), "report")


_WRITE_ALL = """
import hashlib
from dataclasses import replace
from reportgen.document.blocks import Attachment, Equation
from reportgen.writers import write
from tests.writers.samples import everything, png, svg

def digests():
    for format, picture in {"html": svg(2), "pdf": svg(2), "docx": png(), "md": png()}.items():
        source = everything(picture, attachments=(Attachment("spec.yaml", b"a: 1", "The spec"),))
        source = replace(source, blocks=(*source.blocks, Equation((r"\\frac{a}{b}",))))
        yield hashlib.sha256(b"".join(write(format, source, "report").values())).hexdigest()
"""


@pytest.mark.parametrize(("batch", "workers"), [("", "1"), ("batch: {by: g}", "1"), ("batch: {by: g}", "2")])
def test_a_build_leaves_no_temporary_fonts(tmp_path, batch, workers):
    (tmp_path / "temporary").mkdir()
    (tmp_path / "d.csv").write_text("x,y,g\n" + "".join(f"{n},{n * n % 17},{'ab'[n % 2]}\n" for n in range(40)))
    (tmp_path / "s.yaml").write_text(f"data: d.csv\nmodels: y ~ x\n{batch}")
    command = [sys.executable, "-m", "reportgen", "build", tmp_path / "s.yaml", "-f", "pdf", "--workers", workers]
    subprocess.run(command, env={**os.environ, "TMPDIR": str(tmp_path / "temporary")}, check=True)
    assert list(tmp_path.rglob("*.pdf"))
    assert list((tmp_path / "temporary").iterdir()) == []


def test_the_same_document_gives_the_same_bytes(pytestconfig):
    warm_up()
    here = {}
    exec(_WRITE_ALL, here)
    elsewhere = {**os.environ, "TZ": "Pacific/Auckland", "LC_ALL": "C", "LANGUAGE": "tr", "PYTHONHASHSEED": "7"}
    command = [sys.executable, "-c", _WRITE_ALL + "print(*digests())"]
    fresh = subprocess.run(
        command, env=elsewhere, cwd=pytestconfig.rootpath, capture_output=True, text=True, check=True
    )
    assert fresh.stdout.split() == list(here["digests"]())
    assert fresh.stderr == ""


@pytest.mark.parametrize("term", ["שטח", "المساحة", "שטח דירה"])
def test_a_right_to_left_term_does_not_turn_its_row_round(term):
    (page,) = pages(document(Verbatim(f"{term}   1.25   -0.5 ***\nlog({term})  7.5  8.5")))
    rows = pdfplumber.utils.cluster_objects(
        [c for c in body(page) if "Mono" in c["fontname"] and c["text"].isascii()], "top", 3
    )
    seen = [squeezed(sorted(row, key=lambda c: c["x0"])) for row in rows]
    assert seen == ["1.25-0.5***", "log()7.58.5"]


def test_the_fonts_are_found_under_any_install_path(run, tmp_path, pytestconfig):
    for part in ("reportgen", "templates"):
        shutil.copytree(pytestconfig.rootpath / part, tmp_path / "Łódź 100%" / part)
    (tmp_path / "d.csv").write_text("x,y\n" + "".join(f"{n},{n * n % 17}\n" for n in range(20)))
    run("fit", "../d.csv", "y ~ x", "-o", "../a.pdf", cwd=tmp_path / "Łódź 100%", check=True)
    assert "Report" in pdfplumber.open(tmp_path / "a.pdf").pages[0].chars[0]["fontname"]


def test_a_line_is_not_cut_short_where_only_the_space_before_italics_overflows():
    # The runs grow by less than the width of a space, so one of them ends just at the margin.
    runs = [f"{'mm ' * 14}{'i' * narrow}{wider} " for narrow in range(60) for wider in ("", "t")]
    blocks = [Paragraph((f"first {run}", Styled("variable", ("last",)), " and so on" * 5)) for run in runs]
    lines = [line for page in pages(document(*blocks)) for line in page.extract_text().splitlines()]
    assert sum(line.startswith("first mm") for line in lines) == len(runs)
    assert lines[1].startswith(f"first {runs[0]}".strip() + " last and so on")
