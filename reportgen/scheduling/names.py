"""File names for the groups of a batch: safe on every system, and distinct even where case is ignored."""

from __future__ import annotations

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Collection

from reportgen.spec.parameters import GROUP, safe_name


def tagged(group: str) -> str:
    """A name that no other group can have, whichever others there are."""
    return f"{safe_name(group)}-{hashlib.sha256(group.encode()).hexdigest()[:8]}"


def stems(pattern: str, groups: Collection[str]) -> dict[str, str]:
    """Each group's file name, without an extension. Only names that would clash get a tag."""
    pattern = pattern if GROUP in pattern else f"{pattern}-{GROUP}"
    names = {group: pattern.replace(GROUP, safe_name(group)) for group in groups}
    while True:  # a tagged name may in turn be another group's plain one
        uses = Counter(map(folded, (*names.values(), "index")))
        clashing = {g: pattern.replace(GROUP, tagged(g)) for g, name in names.items() if uses[folded(name)] > 1}
        if clashing.items() <= names.items():
            return names
        names |= clashing


def folded(name: str) -> str:
    """The name as Windows and macOS compare it."""
    return unicodedata.normalize("NFKC", name).casefold()
