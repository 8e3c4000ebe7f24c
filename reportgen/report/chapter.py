"""One analysis as the outline of a report sees it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from reportgen.document.text import Text
from reportgen.report.context import Context, Item


@dataclass(frozen=True, eq=False)
class Chapter:
    """Its functions are called with its context, and only when what they make is wanted."""

    context: Context[Any]
    title: Callable[[Any], Text]  # of a report that holds nothing else and has no title
    finding: Callable[[Any], list[Text]]  # whole sentences, of which the first can stand alone in a summary
    sections: Mapping[str, Callable[[Any], list[Item]]]  # every block that it has, in order
    # What it shows among other analyses: from each list of ids, the first that it has. None is every plain item.
    main: Sequence[Sequence[str]] | None = None
    models: Mapping[str, Callable[[], Chapter]] = field(default_factory=dict)
    selected: str | None = None  # the one of `models` that its own exhibits are about
    summarized: bool = True  # whether its finding is worth a line in the summary of several analyses
    names: Mapping[str, Any] = field(default_factory=dict)  # for live numbers, beside the fields of its results
    further: Sequence[Callable[[Any], list[Text]]] = ()  # each is a paragraph after the finding
