"""TeX to MathML that holds only known elements, so that maths can carry no markup or link."""

from __future__ import annotations

import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from reportgen.errors import InputError

RELATIONS = frozenset("=<>≤≥≈≠\u223c≃≅≡∝∈∉⊂⊆→←⇒⇐⇔↦\u2223≪≫")
LARGE_OPERATORS = frozenset("∑∏∫∬∮\u22c3⋂")
_LONGEST, _DEEPEST = 5000, 20  # characters, and levels of the tree
# Elements, with the number of children of those that fix it.
_ELEMENTS: dict[str, int | None] = {
    **dict.fromkeys(("mi", "mn", "mo", "mtext", "mspace"), 0),
    **dict.fromkeys(("math", "mrow", "mstyle", "msqrt", "mtable", "mtr", "mtd", "mpadded", "mphantom", "menclose")),
    **dict.fromkeys(("msub", "msup", "mover", "munder", "mfrac", "mroot"), 2),
    **dict.fromkeys(("msubsup", "munderover"), 3),
}
_ATTRIBUTES = re.compile(
    "accent|columnalign|display|displaystyle|fence|form|linebreak|linethickness|lspace|mathvariant|maxsize|minsize"
    "|movablelimits|notation|rspace|scriptlevel|stretchy|width"
)
_VALUE = re.compile(r"[\w. -]{1,30}")
_REFUSED = re.compile(
    r"\\(href|url|class|style|cssId|unicode|includegraphics|require|verb|[gex]?def|let|(re)?new(command|environment)"
    r"|DeclareMathOperator)(?![a-zA-Z])"
)
_ENVIRONMENTS = re.compile(r"([pbBvV]|small)?matrix\*?|array|cases|split|align\*?|aligned|gathered|equation\*?")
_TEXT = re.compile(r"\\(text(?:rm|it|bf|tt|sf|normal)?|mbox)\s*\{((?:\\.|[^\\{}]|\{(?:\\.|[^\\{}])*\})*)\}", re.DOTALL)
_TEXT_ESCAPE = re.compile(r"\\([a-zA-Z]+)(?:\{\}| )?|\\([\^~])\{\}|\\(.)|[{}]|~", re.DOTALL)
_TEXT_SYMBOLS = {
    "textbackslash": "\\",
    "backslash": "\\",
    "textasciicircum": "^",
    "textasciitilde": "~",
    "textunderscore": "_",
    "textdollar": "$",
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
    "ldots": "…",
    "quad": "\u2003",
}
# What the converter does not know, or gets wrong, in words that it does.
_REWRITES = {
    r"\\(begin|end)\s*\{equation\*?\}|\\label\s*\{[^}]*\}|\\(nonumber|notag)\b": "",
    r"\\(begin|end)\s*\{(aligned|align\*?)\}": r"\\\1{split}",
    r"\\(begin|end)\s*\{gathered\}": r"\\\1{matrix}",
    r"\\tag\s*\{([^}]*)\}": r"\\qquad(\1)",
    r"\\sim(?![a-zA-Z])": "\u223c",
}
_ENTITY = re.compile(r"&#x([0-9A-Fa-f]{1,5});")


@lru_cache(maxsize=1024)
def parse(tex: str, display: bool = False) -> Element:
    """The tree is shared between callers, who must not change it."""
    try:
        return _parse(tex, display)
    except _BadTex as error:
        shown = tex if len(tex) <= 200 else tex[:200] + "…"
        raise InputError(
            f'the maths "{shown}" cannot be typeset: {error}. For a plain dollar sign, write \\$.'
        ) from None


class _BadTex(Exception):
    pass


def _parse(tex: str, display: bool) -> Element:
    if len(tex) > _LONGEST:
        raise _BadTex(f"it is longer than {_LONGEST:,} characters")
    texts: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        # The converter knows no escapes in \text, so it is given a number in the words' place.
        texts.append(_TEXT_ESCAPE.sub(_unescape, match[2]))
        return f"\\{match[1]}{{{len(texts) - 1}}}"

    source = _TEXT.sub(set_aside, tex)
    _check_source(source)
    for pattern, replacement in _REWRITES.items():
        source = re.sub(pattern, replacement, source)
    try:
        root = convert_to_element(source.strip() or "{}", display="block" if display else "inline")
    except Exception:  # The converter's errors share no base class, and it trips over some bad input.
        raise _BadTex("a command lacks its argument or its partner") from None
    _clean(root, texts, 0)
    for element in root.iter():
        if _ELEMENTS[element.tag] is None:
            element[:] = _joined(list(element))
    return root


def _joined(row: list[Element]) -> list[Element]:
    r"""Make one token of 1{,}000, and of the letters of \mathrm{RMSE}."""
    joined: list[Element] = []
    for element in row:
        last = joined[-1] if joined else Element("")
        comma = element.tag == "mrow" and [child.text for child in element] == [","]
        number = last.tag == "mn" and (comma or (element.tag == "mn" and (last.text or "").endswith(",")))
        upright = all(e.tag in ("mi", "mtext") and e.attrib == {"mathvariant": "normal"} for e in (last, element))
        if number or upright:
            last.text = (last.text or "") + "".join(element.itertext())
            last.tag = "mtext" if upright else "mn"
        else:
            joined.append(element)
    return joined


def _unescape(match: re.Match[str]) -> str:
    if match[1]:
        if match[1] not in _TEXT_SYMBOLS:
            raise _BadTex(f"\\{match[1]} cannot be used inside \\text")
        return _TEXT_SYMBOLS[match[1]]
    if match[3] in (",", ";", ":"):
        return "\u2009"
    return match[2] or match[3] or ("\u00a0" if match[0] == "~" else "")


def _check_source(source: str) -> None:
    if refused := _REFUSED.search(source):
        raise _BadTex(f"{refused[0]} is not allowed")
    for name in re.findall(r"\\begin\s*\{([^}]*)\}", source):
        if not _ENVIRONMENTS.fullmatch(name):
            raise _BadTex(f'"{name}" is not a known environment')
    depth = 0
    for token in re.findall(r"\\.|[{}$`]", source):
        depth += {"{": 1, "}": -1}.get(token, 0)
        if token in "$`":
            raise _BadTex(f"it holds a stray {token}")
        if depth < 0:
            raise _BadTex("a } has no {")
    if depth:
        raise _BadTex("a { is never closed")


def _clean(element: Element, texts: list[str], depth: int) -> None:
    if depth > _DEEPEST:
        raise _BadTex("it is nested too deeply")
    for child in element:
        _clean(child, texts, depth + 1)
    if element.tag not in _ELEMENTS:
        raise _BadTex("it uses a command that is not supported")
    if _ELEMENTS[element.tag] not in (None, len(element)):
        raise _BadTex("a command lacks an argument")
    element.attrib = {k: v for k, v in element.attrib.items() if _ATTRIBUTES.fullmatch(k) and _VALUE.fullmatch(v)}
    if element.tag == "mstyle" and not element.attrib:
        element.tag = "mrow"
    text = element.text or ""
    if element.tag == "mtext" and text.isdecimal() and int(text) < len(texts):
        element.text = texts[int(text)]
    elif re.match(r"\\.", text):
        raise _BadTex(f"{text} is not a known command")
    elif text:
        element.text = _ENTITY.sub(lambda match: chr(int(match[1], 16)), text)
        if element.tag == "mi" and element.text in RELATIONS:
            element.tag = "mo"
