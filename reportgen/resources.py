"""Where the shipped templates and fonts are."""

import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent

# A wheel holds the templates inside the package; a checkout keeps them beside it.
TEMPLATES = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"


@cache
def finding_codes() -> dict[str, str]:
    """Each finding's code and its prose file. A kind of model or analysis words its own findings in its own file."""
    prose = TEMPLATES / "prose"
    codes = {path.stem: f"findings/{path.stem}" for path in sorted(prose.glob("findings/*.txt"))}
    for path in sorted((*prose.glob("models/*.txt"), *prose.glob("analyses/*.txt"))):
        for code in re.findall(r"^## (\w+)\.summary$", path.read_text(encoding="utf-8"), re.MULTILINE):
            codes[code] = f"{path.parent.name}/{path.stem}"
    return codes


def editable_templates() -> dict[str, bytes]:
    """The templates that a user's own folder can override, by their paths inside it."""
    paths = sorted(path for part in ("html", "prose") for path in (TEMPLATES / part).rglob("*") if path.is_file())
    return {path.relative_to(TEMPLATES).as_posix(): path.read_bytes() for path in paths}
