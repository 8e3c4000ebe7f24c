import random
from xml.etree import ElementTree

from markdown_it import MarkdownIt

from reportgen.document.blocks import Bullets, Equation, Heading, Paragraph
from reportgen.document.text import Math, Styled
from reportgen.writers import write
from tests.writers.samples import AWKWARD, document, everything, png, table

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def markdown(source):
    return write("md", source, "report")["report.md"].decode()


def rendered(source):
    return ElementTree.fromstring(f"<body>{GITHUB.render(markdown(source))}</body>")


def words(element):
    return "".join(element.itertext())


def test_every_block_keeps_its_meaning():
    body = rendered(everything(png()))
    assert words(body.find("h1")) == " ".join(AWKWARD)
    assert words(body.find("h3")) == "1.1 Results"
    assert [words(row[0]) for row in body.findall("table/tbody/tr")] == list(AWKWARD)
    assert words(body.findall("pre")[-1]).startswith("Call:\n        lm(y ~ x)\n```\n<script>")
    assert body.find("blockquote/ul/li/ol/li") is not None
    assert body.find(".//script") is None
    assert {a.get("href")[1:] for a in body.iter("a") if a.get("href")} <= {a.get("id") for a in body.iter("a")}


def test_a_list_goes_on_from_its_first_number():
    source = document(Bullets(((Paragraph(("a",)),),) * 2, numbered=True, start=3))
    assert "3. a\n4. a" in markdown(source) and b'<ol start="3"' in write("html", source, "a")["a.html"]


def test_figures_are_files_beside_it():
    files = write("md", everything(png()), "my report")
    assert files["my report-figure-1.png"] == png().content
    assert "![Description 1](my%20report-figure-1.png)" in files["my report.md"].decode()


def test_any_text_stays_text():
    rng = random.Random(1)
    pieces = [*"\\`*_[]()<>|$&~#!-+=.:@; a1", "1. ", "amp;", "---", "http://", "www.", "<b>"]
    for _ in range(400):
        text = " ".join("".join(rng.choices(pieces, k=rng.randint(1, 7))).split()) or "a"
        cut = rng.randint(0, len(text))
        blocks = (Paragraph((text[:cut], text[cut:])), Heading((text,)), Paragraph((Styled("strong", (text,)),)))
        _, plain, heading, strong, _, grid = rendered(document(*blocks, table(["h"], [[text]])))
        assert (plain.tag, len(plain), strong[0].tag) == ("p", 0, "strong")
        assert [words(element) for element in (plain, heading, strong, grid.find(".//td"))] == [text] * 4


def test_names_do_not_notify_people_or_link_to_tickets():
    text = markdown(document(Paragraph(("@ann #12 :smile:",))))
    assert not any(shortcut in text for shortcut in ("@ann", "#12", ":smile:"))


def test_maths_is_github_s_and_long_equations_are_broken():
    text = markdown(document(Paragraph((Math("x_i^2"),)), Equation(("y = 1", *["+ 2.5 x"] * 30))))
    assert "$`x_i^2`$" in text
    assert text.count("+ 2.5 x") == 30
    assert "```math\n\\begin{aligned}" in text
