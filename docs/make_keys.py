"""Writes keys.md from the spec's own definitions. Run it after adding a key."""

import re
from pathlib import Path

from pydantic.fields import FieldInfo

from reportgen.spec.validation import parts

OPENING = """\
# Every key

[The spec](spec.md) explains the file as a whole. `NAME` stands for a name of your own, or an item of a list. A key with
nothing after it takes its default. `predict` takes the keys of `data`, a lookup table under `data.join` takes
its keys for reading a file, and `data.diff` takes those of `data.lag`.
"""


def choices(field: FieldInfo) -> str:
    """The fixed words that a key takes. Those of the keys below it have rows of their own."""
    literals = re.findall(r"Literal\[(.*?)\]", str(field.annotation))
    words = dict.fromkeys(word for literal in literals for word in re.findall(r"'(.*?)'", literal))
    return ", ".join(f"`{word}`" for word in words)


def default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if isinstance(field.default, bool):
        return f"`{str(field.default).lower()}`"
    if isinstance(field.default, list) and field.default:
        return f"`[{', '.join(map(str, field.default))}]`"
    return f"`{field.default}`" if isinstance(field.default, str | int | float) else ""


def page() -> str:
    tables: dict[str, list[str]] = {}
    for place, part in parts().items():
        if place[:1] not in (("predict",), ("analyses",)) and place != ("data", "diff"):
            for name, field in part.model_fields.items():
                if place == ("data", "join", "NAME") and name not in ("path", "by"):
                    continue
                key, meaning = ".".join((*place, field.alias or name)), (field.description or "").replace("|", r"\|")
                row = f"| `{key}` | {meaning} | {choices(field)} | {default(field)} |"
                tables.setdefault(f"`{place[0]}`" if place else "The top level", []).append(row)
    own = ", ".join(f"`{name}`" for name in parts()["analyses", "NAME"].model_fields)
    lines = [OPENING, f"Each of the [`analyses`](analyses.md) takes {own}.", ""]
    for title, rows in tables.items():
        lines += [f"## {title}", "", "| Key | Meaning | Choices | Default |", "|---|---|---|---|", *rows, ""]
    return "\n".join(lines)


if __name__ == "__main__":
    Path(__file__).with_name("keys.md").write_text(page(), encoding="utf-8", newline="\n")
