"""Citations, footnotes, and the author's own tables and images."""

from zipfile import ZipFile

import pdfplumber
import pytest
from click.testing import CliRunner

from reportgen.cli import main

WORKS = r"""
% kept by me@example.org
@article{zed, author={Zed, Ada B.}, title={On {DNA}}, journal={Trials}, volume=3, number=2, pages={1--9}, year=1990,
  doi={10.1/a\_b}}
@book{mu, author={M{\"u}ller, Hans and van Berg, Eva}, title={50% of \emph{all} <b>}, publisher={Press}, year=2020}
@misc{a1, author={A. Ames and B. Bo and Ç. Cy}, title={First}, year=2019}
@online{a2, author={A. Ames and others}, title={Second}, date={2019-04-01}}
@misc{unused, title={Never cited}}
"""
CITING = "@zed [ch. 2] and [see @mu, p. 4; @a2] and [@a1; @zed] and [-@mu]"
CITED = "bibliography: works.bib"


@pytest.fixture
def build(tmp_path, monkeypatch):
    """The Markdown report, or the error. The text starts on line 7."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')

    def run(text, report="", formats=(), works=WORKS):
        (tmp_path / "works.bib").write_text(works)
        head = f"title: T\nreport: {{{report}}}\nanalyses:\n  mine:\n    title: Mine\n    text: |\n"
        (tmp_path / "r.yaml").write_text(head + "".join(f"      {line}\n" for line in text.split("\n")))
        result = CliRunner().invoke(main, ["build", "r.yaml", *(f"--format={one}" for one in ("md", *formats))])
        return result.output if result.exit_code else (tmp_path / "r.md").read_text(encoding="utf-8")

    return run


def test_author_and_year(build):
    text = build(CITING, CITED)
    assert (
        "Zed (1990, ch. 2) and (see Müller and van Berg, 2020, p. 4; Ames et al., 2019b) and "
        "(Ames et al., 2019a; Zed, 1990) and (2020)"
    ) in text
    assert r"Müller, H. and van Berg, E. (2020). <em>50% of all \<b></em>. Press." in text
    assert "Zed, A. B. (1990). On DNA. *Trials*, 3(2), 1–9." in text and "(https://doi.org/10.1/a_b)" in text
    assert text.index("First") < text.index("Second") < text.index("Press") < text.index("DNA")
    assert "Never cited" not in text and "Cy, Ç." in text


def test_numbers_follow_the_first_citation(build):
    text = build(CITING, f"{CITED}, citations: numbered").replace("\\", "")
    assert "Zed [1, ch. 2] and [see 2, p. 4; 3] and [4, 1] and [2]" in text
    assert "1. Zed AB. On DNA. *Trials*. 1990;3(2):1–9." in text and "3. Ames A, et al. Second. 2019." in text


@pytest.mark.parametrize(("report", "more"), [("", " [@zed] @zed"), (CITED, "")])
def test_other_ats_and_brackets_stay_as_typed(build, report, more):
    typed = f"me@zed.org [me@zed.org] @someone [a-z] [^a-z] x^[2] {{#id}} `[@zed]` [@zed](https://example.org){more}"
    assert typed in build(typed, report).replace("\\", "").replace("<!-- -->", "")


def test_faults_have_their_place(build, tmp_path):
    error = build("One\ntwo [@nobody]\n\n@zedd", CITED)
    assert "r.yaml:8" in error and '"nobody"' in error and "r.yaml:10" in error and 'Did you mean "zed"' in error
    assert "works.bib:2" in build("[@a]", CITED, works="\n@book{a, title={x} year=1}")
    assert "outside the spec's folder" in build("[@a]", "bibliography: ../works.bib")
    assert "several tables or images" in build("![A](a.svg){#a} ![B](a.svg){#a} {{ ref.a }}")


def test_own_tables_and_images_are_numbered(build):
    table = "| a |\n|---|\n| 1 |"
    text = build(
        f"{{{{ ref.late }}}}, {{{{ ref.flow }}}}\n\n{table}\n\nTable: One\n\n{table}\n\nTable: *Two*[^n] {{#late}}\n\n"
        "![The flow](a.svg){#flow}\n\n[^n]: A note."
    )
    assert "[Table\u00a02](#own-late), [Figure\u00a01](#own-flow)" in text and "{#" not in text
    assert "**Table 1.** One" in text and '<a id="own-late"></a>**Table 2.** *Two*[^1]' in text


def test_footnotes_in_every_format(build, tmp_path):
    words = "One[^b] two[^a] again[^b].\n\n[^a]: Later [@zed].\n[^b]: Sooner.\n[^c]: Unmarked words."
    text = build(words, CITED, ["html", "pdf", "docx"])
    assert "One[^1] two[^2] again<sup>1</sup>." in text and "Unmarked words." in text
    assert "[^1]: Sooner.\n\n[^2]: Later (Zed, 1990)." in text
    assert "<li>Sooner.</li>" in (tmp_path / "r.html").read_text(encoding="utf-8")
    with pdfplumber.open(tmp_path / "r.pdf") as pdf:
        assert pdf.pages[0].search(r"1\. Sooner")[0]["top"] > 0.8 * pdf.pages[0].height
    with ZipFile(tmp_path / "r.docx") as word:
        assert b"Sooner." in word.read("word/footnotes.xml")
        assert word.read("word/document.xml").count(b"<w:footnoteReference") == 2
