"""MathML as Office Math, which Word lets the reader edit."""

from __future__ import annotations

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from reportgen.writers.maths.mathml import LARGE_OPERATORS, RELATIONS, parse
from reportgen.writers.xml import escaped

_ACCENTS = {
    "^": "\u0302",
    "~": "\u0303",
    "\u02dc": "\u0303",
    "¯": "\u0305",
    "˙": "\u0307",
    "¨": "\u0308",
    "→": "\u20d7",
}
_STYLES = {"normal": "p", "bold": "b", "italic": "i", "bold-italic": "bi"}
# For each element with a fixed number of children: Office's name for it, and for each child.
_SHAPES = {
    "msub": ("sSub", "e", "sub"),
    "msup": ("sSup", "e", "sup"),
    "msubsup": ("sSubSup", "e", "sub", "sup"),
    "munder": ("limLow", "e", "lim"),
    "mover": ("limUpp", "e", "lim"),
    "mfrac": ("f", "num", "den"),
}
_SCRIPTED = ("msub", "msup", "msubsup", "munder", "mover", "munderover")
_NESTING = {"(": 1, "[": 1, ")": -1, "]": -1}
_PAIRS = {"(": ")", "[": "]", "{": "}", "|": "|", "‖": "‖"}


def omml(parts: Sequence[str], display: bool = False) -> str:
    return _tag("oMath", "".join(_element(parse(part, display)) for part in parts))


def _tag(name: str, content: str = "") -> str:
    return f"<m:{name}>{content}</m:{name}>"


def _properties(name: str, **values: str) -> str:
    return _tag(f"{name}Pr", "".join(f'<m:{key} m:val="{escaped(value)}"/>' for key, value in values.items()))


def _row(elements: Sequence[Element]) -> str:
    pieces, index = [], 0
    while index < len(elements):
        element, rest = elements[index], elements[index + 1 :]
        if _sign(element) in LARGE_OPERATORS:
            # Office wants the summand inside the sum; it runs to the next relation or sign of addition.
            length = _summand_length(rest)
            pieces.append(_large_operator(element, _row(rest[:length])))
        elif length := _bracket_length(element, rest):
            pieces.append(_element(_bracketed(element, rest[: length - 1], rest[length - 1])))
        else:
            pieces.append(_element(element))
        index += 1 + length
    # LibreOffice shows an error for a relation with nothing on its left.
    if elements and elements[0].text in RELATIONS:
        pieces.insert(0, _run("\u200b", "<m:nor/>"))
    return "".join(pieces)


def _sign(element: Element) -> str:
    """What an element's scripts are attached to."""
    base = element[0] if element.tag in _SCRIPTED else element
    return "" if base.tag == "mtext" else base.text or ""


def _bracket_length(opening: Element, rest: Sequence[Element]) -> int:
    """How far it is to the bracket that closes this one; 0 if there is none."""
    if opening.tag == "mtext" or opening.text not in _PAIRS:
        return 0
    depth = 1
    for length, element in enumerate(rest, start=1):
        if _sign(element) == _PAIRS[opening.text]:
            depth -= 1
        elif _sign(element) == opening.text:
            depth += 1
        if not depth:
            return length
    return 0


def _bracketed(opening: Element, inside: Sequence[Element], closing: Element) -> Element:
    """In TeX the exponent of (a + b)^2 belongs to the last bracket; in Office, to the whole group."""
    group = Element("mrow")
    ends = [Element("mo", fence="true"), Element("mo", fence="true")]
    ends[0].text, ends[1].text = opening.text, _sign(closing)
    group.extend([ends[0], *inside, ends[1]])
    if closing.tag not in _SCRIPTED:
        return group
    scripted = Element(closing.tag)
    scripted.extend([group, *closing[1:]])
    return scripted


def _element(element: Element) -> str:
    children = list(element)
    match element.tag:
        case "mi" | "mn" | "mo" | "mtext":
            return _token(element)
        case "mspace":
            return _run("\u2003" if element.get("width", "").startswith(("1", "2")) else "\u2009", "")
        case "mrow" if children and children[0].get("fence"):
            if len(children) > 1 and children[-1].get("fence"):
                return _fenced(children[0].text, children[-1].text, children[1:-1])
            return _fenced(children[0].text, "", children[1:])
        case "msqrt":
            return _tag("rad", _properties("rad", degHide="1") + _tag("deg") + _tag("e", _row(children)))
        case "mroot":
            return _tag("rad", _tag("deg", _element(children[1])) + _tag("e", _element(children[0])))
        case "mover" if children[1].text in _ACCENTS:
            return _tag("acc", _properties("acc", chr=_ACCENTS[children[1].text]) + _tag("e", _element(children[0])))
        case "mover" | "munder" if children[1].text == "―":
            position = "top" if element.tag == "mover" else "bot"
            return _tag("bar", _properties("bar", pos=position) + _tag("e", _element(children[0])))
        case "munderover":
            below = _tag("limLow", _tag("e", _element(children[0])) + _tag("lim", _element(children[1])))
            return _tag("limUpp", _tag("e", below) + _tag("lim", _element(children[2])))
        case "mtable":
            return _matrix(children)
        case "mphantom":
            return _tag("phant", _properties("phant", show="0") + _tag("e", _row(children)))
        case "menclose":
            return _tag("borderBox", _tag("e", _row(children)))
        case tag if tag in _SHAPES:
            name, *slots = _SHAPES[tag]
            bare = _properties("f", type="noBar") if element.get("linethickness") == "0" else ""
            return _tag(name, bare + "".join(map(_tag, slots, map(_element, children))))
    return _row(children)


def _token(element: Element) -> str:
    text = element.text or ""
    if element.tag == "mtext" or (len(text) > 1 and (element.tag != "mn" or "," in text)):
        return _run(text, "<m:nor/>")
    style = _STYLES.get(element.get("mathvariant", ""))
    return _run(text, f'<m:sty m:val="{style}"/>' if style else "")


def _run(text: str, properties: str) -> str:
    font = "" if "nor" in properties else '<w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/></w:rPr>'
    own = _tag("rPr", properties) if properties else ""
    return _tag("r", f'{own}{font}<m:t xml:space="preserve">{escaped(text)}</m:t>')


def _fenced(opening: str | None, closing: str | None, inside: Sequence[Element]) -> str:
    return _tag("d", _properties("d", begChr=opening or "", endChr=closing or "") + _tag("e", _row(inside)))


def _matrix(rows: Sequence[Element]) -> str:
    width = max(map(len, rows), default=0)
    cells = ([_tag("e", _row(list(cell))) for cell in row] + [_tag("e")] * (width - len(row)) for row in rows)
    return _tag("m", _properties("m", plcHide="1") + "".join(_tag("mr", "".join(row)) for row in cells))


def _summand_length(elements: Sequence[Element]) -> int:
    depth = 0
    for index, element in enumerate(elements):
        sign = _sign(element)
        depth += _NESTING.get(sign, 0)
        if index and (depth < 0 or (not depth and (sign in RELATIONS or sign in ("+", "−")))):
            return index
    return len(elements)


def _large_operator(element: Element, summand: str) -> str:
    sign, *scripts = list(element) or [element]
    slots = ("sup",) if element.tag in ("msup", "mover") else ("sub", "sup")
    limits = dict(zip(slots, map(_element, scripts), strict=False))
    properties = _properties(
        "nary",
        chr=sign.text or "",
        limLoc="undOvr" if "under" in element.tag or "over" in element.tag else "subSup",
        subHide=str(int("sub" not in limits)),
        supHide=str(int("sup" not in limits)),
    )
    bounds = _tag("sub", limits.get("sub", "")) + _tag("sup", limits.get("sup", ""))
    return _tag("nary", properties + bounds + _tag("e", summand))
