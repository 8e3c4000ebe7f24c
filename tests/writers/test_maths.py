import random
import re
from base64 import b64decode
from xml.etree import ElementTree

import pytest

from reportgen.document.blocks import Equation, Paragraph
from reportgen.document.text import Math
from reportgen.errors import InputError
from reportgen.writers import write
from reportgen.writers.maths.html import typeset
from reportgen.writers.maths.omml import omml
from tests.writers.samples import document


def office(tex):
    return ElementTree.fromstring(f'<root xmlns:m="m" xmlns:w="w">{omml([tex], display=True)}</root>')


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"R^2", "<i>R</i><sup>2</sup>"),
        (r"y = -1{,}200.5 - x_i", "<i>y</i> = −1,200.5 − <i>x</i><sub><i>i</i></sub>"),
        (r"2 \log(x) + \log y", "2 log(<i>x</i>) + log <i>y</i>"),
        (r"\varepsilon \sim N(0, \sigma^2)", "<i>ε</i> \u223c <i>N</i>(0, <i>\u03c3</i><sup>2</sup>)"),
        (r"\mathrm{RMSE}", "RMSE"),
        (r"\widehat{\text{mpg}}", '<span class="hat low">mpg</span>'),
        (r"\text{<b>a\_b \$1 \{x\} 5\% \textbackslash{} \&\#x41;}", r"&lt;b&gt;a_b $1 {x} 5% \ &amp;#x41;"),
    ],
)
def test_one_line_of_maths_is_set_as_text(tex, expected):
    assert re.sub(r"\s", " ", typeset(tex).html) == expected


@pytest.mark.parametrize(
    ("tex", "path", "text"),
    [
        (r"\frac{a}{b + 1}", "f/den", "b+1"),
        (r"\sqrt{n}", "rad/e", "n"),
        (r"\sqrt[3]{n}", "rad/deg", "3"),
        (r"\sum_{i=1}^n (y_i - x)^2 + c", "nary/e/sSup/e/d/e", "yi−x"),
        (r"\left(\frac{a}{b}\right)", "d/e/f/num", "a"),
        (r"\begin{pmatrix} a & b \\ c & d \end{pmatrix}", "d/e/m/mr", "ab"),
        (r"\begin{cases} 1 & \text{if so} \\ 0 \end{cases}", "d/e/m/mr", "1if so"),
        (r"\begin{aligned} a &= b \\ c &= d \end{aligned}", "m/mr/e", "a"),
        (r"\binom{n}{k}", "d/e/f/den", "k"),
        (r"\tilde{x}", "acc/e", "x"),
    ],
)
def test_maths_in_two_dimensions_is_drawn_and_stays_editable_in_word(tex, path, text):
    drawn = typeset(tex, display=True)
    assert drawn.html.startswith('<img class="maths"')
    assert drawn.width > 0.3
    picture = ElementTree.fromstring(b64decode(drawn.html.split("base64,")[1].split('"')[0]))
    assert float(picture.get("height")) > 12  # half an em
    assert "".join(office(tex)[0].find(path, {"": "m"}).itertext()) == text


@pytest.mark.parametrize("format", ["html", "pdf", "docx", "md"])
@pytest.mark.parametrize(
    "tex",
    [
        r"\frac{a",
        r"\frac{a}",
        r"x^",
        r"a}",
        r"\alhpa",
        r"\left( x",
        r"\begin{picture} x \end{picture}",
        r"\href{javascript:alert(1)}{x}",
        r"\style{color:red}{x}",
        r"\def\a{\a\a}\a",
        r"\text{\href{a}{b}}",
        r"a`$ <b>",
        "{" * 40 + "}" * 40,
    ],
)
def test_bad_tex_is_quoted_in_every_format(format, tex):
    for block in (Paragraph((Math(tex),)), Equation((tex,))):
        with pytest.raises(InputError, match=re.escape(f'"{tex}"')):
            write(format, document(block), "report")


_TOKENS = r"""
    x 2 . + = ( ) [ | ^ _ { } { } & \\ ' , < " % # ~ \, \! \frac \sqrt \sum \hat \bar \text{a} \text
    \left( \right) \mathbf \mathrm \color{red} \begin{matrix} \end{matrix} \alpha \int \limits \big \over \not
    \underbrace \phantom \boxed \hspace{1e9em} \operatorname{f} \displaystyle é 字
"""


def test_any_tex_is_either_typeset_or_refused():
    tokens = _TOKENS.split()
    rng, typeset_count = random.Random(1), 0
    for _ in range(500):
        tex = " ".join(rng.choices(tokens, k=rng.randint(1, 6)))
        try:
            markup = typeset(tex).html
        except InputError:
            continue
        typeset_count += 1
        assert set(re.findall(r"<(\w+)", markup)) <= {"i", "b", "sub", "sup", "span", "img"}
        assert len(office(tex)) == 1
    assert typeset_count > 100
