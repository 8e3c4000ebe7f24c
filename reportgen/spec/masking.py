"""Let people type formulas, paths and titles without knowing YAML's quoting rules.

Punctuation that is plainly part of a value is swapped for placeholders before parsing, and back afterwards.
No line moves, so the parser's line numbers stay true.
"""

from __future__ import annotations

import re

_PUNCTUATION = ",[]{}:#`'\"!@%*?-\\&"
_PLACEHOLDERS = "".join(chr(0xFDD0 + index) for index in range(len(_PUNCTUATION)))  # Unicode's noncharacters
_HIDE = str.maketrans(_PUNCTUATION, _PLACEHOLDERS)
_SHOW = str.maketrans(_PLACEHOLDERS, _PUNCTUATION)

_QUOTED = r"""(?:"(?:[^"\\]|\\[\s\S])*+"|'(?:[^']|'')*+')"""
_VALUE_ENDS = r"(?=[ \t]*+(?:$|[,\]}:#]))"
_PATH_KEY = r"\b(?:data|path|predict|file|logo|css|templates):[ \t]++"
_LINE_KEY = r"^[ ]*+(?:-[ ]++)?[\w.][\w. -]*+:[ \t]++"


def _brackets(depth: int) -> str:
    return rf"\((?:[^()\n]++|{_brackets(depth - 1)})*+\)" if depth else r"\([^()\n]*+\)"


_PIECES = re.compile(
    rf"""
      {_PATH_KEY} " (?P<path> [^"\n]*+ ) "                      # "C:\new\table.csv" holds no escapes
    | {_LINE_KEY} (?P<first>
          \[ (?= [^\[\]\n'"]*+ \] \ ++ \w )                     # [Draft] Sales
        | [,?-] (?= \ *+ (?:$|\#) )                             # a lone mark, as a separator or a missing value
        | \* (?! [\w.-]++ \ *+ (?:$|[\#,\]}}]) )                # Markdown, not an alias
        | ["'] (?= (?<=") [^"\\\n]*+ " \ *+ [^\s,\]}}:\#]       # "US" == origin
                 | (?<=') [^'\n]*+ ' \ *+ [^\s,\]}}:\#'] )
      )
    | (?<![^\s\[{{,:]) {_QUOTED} {_VALUE_ENDS}                  # properly quoted, so left alone
    | (?<!\S) \#.*                                              # a comment, likewise
    | (?P<whole>
          `[^`\n]*+` | \$\{{\w++\}} | \{{\{{[^{{}}\n]*+\}}\}}
        | [“„][^“”„\n]*+[”“] | (?<!\w)‘[^‘’\n]*+’ | {_brackets(6)}
        | [`@] | (?<!\n)(?<!\A)% | (?<![!\S])!(?!!) | (?<=[\[{{,])!(?!!)
      )
    | (?P<tab> \t )
    """,
    re.MULTILINE | re.VERBOSE,
)
# After a comma, a second colon could be the next key of a {mapping} that began on an earlier line.
_SECOND_COLON = re.compile(rf"""({_LINE_KEY}[^\s"'\[{{&*|>#][^:,#\n]*+)(: [^,#\n]*+)""", re.MULTILINE)


def mask(text: str) -> str:
    text = re.sub(r"^```\w* *$", "", text, flags=re.MULTILINE)  # copied along from a page of Markdown
    text = _PIECES.sub(_hide, _indent_with_spaces(text))
    return _SECOND_COLON.sub(lambda match: match[1] + match[2].replace(":", ":".translate(_HIDE)), text)


def unmask(text: str) -> str:
    return text if text.isascii() else text.translate(_SHOW)


def _hide(match: re.Match[str]) -> str:
    if not match.lastgroup:
        return match[0]
    start, end = match.span(match.lastgroup)
    hidden = " " if match.lastgroup == "tab" else match[match.lastgroup].translate(_HIDE)
    return match.string[match.start() : start].replace("\t", " ") + hidden + match.string[end : match.end()]


def _indent_with_spaces(text: str) -> str:
    """A tab is one level of indentation. No-break spaces come with text that was pasted from a page."""
    text = re.sub(r"^[ \xa0]++|(?<=:)\xa0", lambda match: " " * len(match[0]), text, flags=re.MULTILINE)
    level = min(map(len, re.findall(r"^ ++(?=[^\s#])", text, flags=re.MULTILINE)), default=2)
    return re.sub(r"^[ \t]++", lambda match: match[0].expandtabs(min(level, 8)), text, flags=re.MULTILINE)
