"""Text that is safe in XML and HTML."""

import html
import re

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Control characters, which XML cannot hold and fonts cannot draw, become spaces."""
    return _FORBIDDEN.sub(" ", text)


def escaped(text: str) -> str:
    return html.escape(printable(text))
