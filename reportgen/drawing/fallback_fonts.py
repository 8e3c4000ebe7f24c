"""Installed fonts for the scripts that ours lack. A browser or Pango finds these for an SVG; a PNG needs them named."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache

from matplotlib.font_manager import FontProperties, findfont, findSystemFonts, fontManager
from matplotlib.ft2font import FT2Font


def families_for(text: str, preferred: Sequence[str]) -> list[str]:
    """The preferred families, and then the fewest others that draw the rest of the text."""
    families, missing = list(preferred), frozenset(map(ord, text))
    for family in preferred:
        if missing:
            missing -= _drawn_by(findfont(FontProperties(family=[family])), missing)
    while missing:
        family, file = max(_installed().items(), key=lambda item: len(_drawn_by(item[1], missing)))
        if not (drawn := _drawn_by(file, missing)):
            break
        families.append(family)
        missing -= drawn
    return families


@lru_cache(maxsize=4096)
def _drawn_by(file: str, characters: frozenset[int]) -> frozenset[int]:
    try:
        return frozenset(filter(FT2Font(file).get_char_index, characters))
    except (OSError, RuntimeError):  # removed or damaged
        return frozenset()


@cache
def _installed() -> dict[str, str]:
    """The file of the plainest face of each family."""
    for path in sorted(set(findSystemFonts()) - {entry.fname for entry in fontManager.ttflist}):
        with suppress(OSError, RuntimeError, ValueError):  # matplotlib's list is as old as its first run
            fontManager.addfont(path)
    fonts: dict[str, str] = {}
    for entry in sorted(fontManager.ttflist, key=lambda e: (e.style != "normal", e.weight != 400, e.name, e.fname)):
        if entry.name not in fonts and "lastresort" not in entry.name.replace(" ", "").lower():  # it draws boxes
            fonts[entry.name] = entry.fname
    return fonts
