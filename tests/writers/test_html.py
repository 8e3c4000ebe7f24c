from dataclasses import replace

import pytest

from reportgen.document.blocks import Equation, Image, Look, Paragraph, Verbatim
from reportgen.errors import InputError
from reportgen.writers import write
from tests.browser import DESKTOP, PHONE
from tests.writers.samples import AWKWARD, SHAPES, document, everything, figure, paragraph, png, svg, table


def html(source):
    return write("html", source, "report")["report.html"].decode()


@pytest.fixture
def show(browser, tmp_path):
    def show(source, width=DESKTOP):
        path = tmp_path / "report.html"
        path.write_text(html(source), encoding="utf-8")
        assert browser.open(path, width) == []
        return browser

    return show


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_the_page_fits_the_window_and_asks_for_nothing(show, width):
    source = everything(svg(2))
    wide = (Verbatim("x" * 200), Paragraph(("W" * 200,)), Equation(("y = 1", *["+ 2.5 x", r"+ \frac{a}{b}"] * 20)))
    page = show(replace(source, blocks=(*source.blocks, *SHAPES.values(), *wide)), width)
    assert page.width() <= width
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0 && image.alt)")
    loaded = page.evaluate("[...document.fonts].filter(font => font.status == 'loaded').map(font => font.family)")
    assert {family.strip('"') for family in loaded} == {"Report Serif", "Report Mono"}


def test_text_appears_as_typed(show):
    page = show(everything(svg(2)))
    assert all(page.evaluate("document.body.innerText").count(string) >= 6 for string in AWKWARD)
    assert page.evaluate("document.querySelectorAll('script, a[href^=javascript]').length") == 0
    assert page.evaluate("document.querySelector('figure svg').getAttribute('aria-label')") == "Description 1"
    assert page.evaluate("[...document.links].every(link => document.getElementById(link.hash.slice(1)))")


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_decimal_points_line_up(show, width):
    page = show(document(table(["Term", "Estimate"], [["a", v] for v in ("1,234.5", "−0.00123", "12.25")])), width)
    points = page.evaluate("""[...document.querySelectorAll('td.number')].map(cell => {
        const range = new Range(), digits = cell.firstChild.lastChild, at = digits.data.indexOf('.');
        range.setStart(digits, at); range.setEnd(digits, at + 1);
        return range.getBoundingClientRect().left })""")
    assert len(points) == 3
    assert max(points) - min(points) < 1


def test_extra_css_applies_but_loads_nothing_and_adds_no_markup(show, tmp_path):
    (tmp_path / "other.css").write_text("p { display: none }")
    (tmp_path / "other.png").write_bytes(png().content)
    css = "p { color: rgb(1, 2, 3); background: url(other.png) } </style><link rel=stylesheet href=other.css><hr>"
    page = show(document(paragraph(5), look=Look(css=css)))
    assert page.evaluate("getComputedStyle(document.querySelector('p')).color") == "rgb(1, 2, 3)"
    assert page.evaluate("document.querySelectorAll('hr').length") == 0


def test_an_author_s_svg_is_an_image_and_not_markup():
    drawing = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><script>alert(1)</script></svg>'
    page = html(document(figure(Image("image/svg+xml", drawing))))
    assert "<script" not in page
    assert '<img alt="Description 1"' in page


def test_the_larger_fonts_are_embedded_only_when_needed():
    plain, polish = (len(html(document(Paragraph((text,))))) for text in ("São Paulo, R² ≥ 10⁻⁹", "Łódź"))
    assert plain < 90_000 < polish


def overridden(tmp_path, files, format="html"):
    folder = tmp_path / "mine"
    (folder / "html").mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    source = document(Paragraph(("a<b",)), table(["x"], [["y"]]), look=Look(templates=folder))
    return write(format, source, "report")[f"report.{format}"]


def test_one_template_can_be_overridden_or_extended(tmp_path):
    files = {
        "html/paragraph.html": "<p class=mine>{{ text }}</p>",
        "page.html": '{% extends "default/page.html" %}{% block bottom %}<footer>{{ title }}</footer>{% endblock %}',
        "screen.css": "/* my own */",
    }
    page = overridden(tmp_path, files).decode()
    for expected in ("<p class=mine>a&lt;b</p>", "<footer>Fuel economy</footer>", "/* my own */", "<thead>"):
        assert expected in page
    assert overridden(tmp_path, files, "pdf").startswith(b"%PDF")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("{{ txet }}", "'txet' is undefined"),
        ("{% if %}", "Expected an expression"),
        ("{{ text | nonsense }}", "nonsense"),
        ("{{ 1 // 0 }}", "by zero"),
        ("{{ text.__class__.__mro__ }}", "unsafe"),
        ('{% include "../private.txt" %}', "no template"),
        ('{% include "default/../../pyproject.toml" %}', "no template"),
        ('{% include "link.txt" %}', "no template"),
        ('{% include "paragraph.html" %}', "recursion"),
    ],
)
def test_a_template_s_mistake_has_its_file_and_line(tmp_path, mistake, message):
    (tmp_path / "private.txt").write_text("private")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "link.txt").symlink_to(tmp_path / "private.txt")
    with pytest.raises(InputError, match=f"^mine/paragraph.html:2: .*{message}"):
        overridden(tmp_path, {"paragraph.html": f"<p>\n{mistake}"})
