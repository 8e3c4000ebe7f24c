"""Citations and the list of references, from a BibTeX file. pybtex reads it, and the prose templates word it."""

from __future__ import annotations

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from string import ascii_lowercase
from typing import Any
from unicodedata import normalize

from reportgen.document.blocks import Block, Bullets, Heading, Paragraph
from reportgen.document.text import Citation, Inline, Link, Text, plain
from reportgen.document.walk import inlines, map_text
from reportgen.errors import InputError
from reportgen.report.author.assets import read_text
from reportgen.report.prose import Prose
from reportgen.spec.job import Job

# Each fact of a reference, and the fields that may hold it.
_FIELDS = {
    "title": ("title",),
    "journal": ("journal", "journaltitle"),
    "book": ("booktitle",),
    "publisher": ("publisher", "institution", "school", "organization", "howpublished"),
    **{name: (name,) for name in ("edition", "volume", "number", "pages", "note")},
}


@dataclass(frozen=True)
class _Work:
    authors: list[tuple[str, list[str]]]  # each one's family name and initials
    year: str
    facts: dict[str, str]
    address: str
    letter: str = ""  # as in 2020a


class Bibliography:
    def __init__(self, job: Job, prose: Prose) -> None:
        from pybtex.database import parse_string
        from pybtex.exceptions import PybtexError

        self._prose, self._file = prose, job.spec.report.bibliography or ""
        self._style = job.spec.report.citations.replace("-", "_")
        # BibTeX skips a line that starts with %, unless it holds an @. Authors expect it to be skipped anyway.
        source = re.sub(r"(?m)^[ \t]*%.*", "", read_text(job, self._file, ("report", "bibliography")))
        try:
            self.entries: dict[str, Any] = dict(parse_string(source, "bibtex").entries)
        except PybtexError as error:
            kind = getattr(error, "error_type", "fault")  # such as "undefined string"
            message = f"cannot be read as BibTeX ({kind}: {error.args[0]}). Correct that entry."
            raise InputError(message, file=self._file, line=getattr(error, "lineno", None)) from None

    def cite(self, abstract: Sequence[Block], body: Sequence[Block]) -> tuple[Sequence[Block], Sequence[Block]]:
        """Both with their citations in words, and the works cited listed before the appendix."""
        citations = (inline for inline in inlines([*abstract, *body]) if isinstance(inline, Citation))
        works = {cited.key: self._work(cited.key) for citation in citations for cited in citation.works}
        if not works:
            return abstract, body
        numbered = self._style == "numbered"
        works = works if numbered else self._alphabetical(works)
        numbers = {key: number for number, key in enumerate(works, 1)}

        def worded(inline: Inline) -> Text:
            if not isinstance(inline, Citation):
                return (inline,)
            cited = [
                {**vars(one), **vars(works[one.key]), "who": self._who(works[one.key]), "number": numbers[one.key]}
                for one in inline.works
            ]
            form = "narrative" if inline.narrative else "citation"
            return self._prose.say(f"references.{self._style}_{form}", works=cited, work=cited[0])

        entries = [self._entry(work) for work in works.values()]
        listed = [Bullets.of(entries, numbered=True)] if numbered else map(Paragraph, entries)
        heading = Heading(self._prose.say("references.title"), id="section-references")
        blocks = map_text(body, worded)
        end = next((i for i, b in enumerate(blocks) if getattr(b, "id", "") == "section-appendix"), len(blocks))
        return map_text(abstract, worded), [*blocks[:end], heading, *listed, *blocks[end:]]

    def _work(self, key: str) -> _Work:
        entry = self.entries[key]
        parent = self.entries.get(entry.fields.get("crossref"), entry)
        fields = {name.lower(): value for one in (parent, entry) for name, value in one.fields.items()}
        try:
            facts = {fact: _words(next((fields[n] for n in ns if n in fields), "")) for fact, ns in _FIELDS.items()}
            authors = [_name(person) for person in entry.persons.get("author") or entry.persons.get("editor", ())]
            year = _words(fields.get("year") or fields.get("date", "")[:4])
        except ValueError:
            problem = f'the entry "{key}" holds TeX that cannot be read. Simplify it.'
            raise InputError(problem, file=self._file) from None
        facts["pages"] = re.sub(r" *[-–]+ *", "–", facts["pages"])
        doi = re.sub(r"^(https?://(dx\.)?doi\.org/|doi: *)", "", fields.get("doi", ""))
        address = f"https://doi.org/{doi}" if doi else fields.get("url", "")
        return _Work(authors, year, facts, re.sub(r"[\\{}]", "", address))

    def _who(self, work: _Work) -> str:
        families = [family for family, _ in work.authors]
        return plain(self._prose.say("references.who", families=families, title=work.facts["title"]))

    def _alphabetical(self, works: dict[str, _Work]) -> dict[str, _Work]:
        """Works that would be cited alike get a letter after the year."""
        labels = {key: (normalize("NFKD", self._who(work).casefold()), work.year) for key, work in works.items()}
        ordered = {}
        for _, group in groupby(sorted(works, key=lambda key: (labels[key], works[key].facts["title"])), labels.get):
            keys = list(group)
            for index, key in enumerate(keys):
                letter = ascii_lowercase[index % 26] * (index // 26 + 1) if len(keys) > 1 else ""
                ordered[key] = replace(works[key], letter=letter)
        return ordered

    def _entry(self, work: _Work) -> Text:
        authors = [author for author in work.authors if author[0] != "others"]
        facts = {**vars(work), **work.facts, "authors": authors, "others": authors != work.authors}
        text = self._prose.say(f"references.{self._style}_entry", **facts)
        return (*text, " ", Link(work.address, (work.address,))) if work.address else text


def _name(person: Any) -> tuple[str, list[str]]:
    family = _words(" ".join([*person.prelast_names, *person.last_names, *person.lineage_names]))
    given = _words(" ".join([*person.first_names, *person.middle_names]))
    return family, [word[0] for word in re.split(r"[\s.-]+", given) if word]


def _words(tex: str) -> str:
    """Accents become letters. Commands such as \\emph, braces and the dollars of maths go."""
    import latexcodec  # noqa: F401 (it registers the codec)

    words = codecs.decode(re.sub(r"(?<!\\)%", r"\\%", tex).encode(), "latex+utf8")
    return re.sub(r"\\[a-zA-Z]+ *(?=\{)|\\(?:em|it|bf) |(?<!\\)[{}$]|\\", "", words).strip()
