"""Where the shipped templates and fonts are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

# A wheel holds the templates inside the package; a checkout keeps them beside it.
TEMPLATES = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"


def editable_templates() -> dict[str, bytes]:
    """The templates that a user's own folder can override, by their paths inside it."""
    paths = sorted(path for part in ("html", "prose") for path in (TEMPLATES / part).rglob("*") if path.is_file())
    return {path.relative_to(TEMPLATES).as_posix(): path.read_bytes() for path in paths}
