"""The keys of `report`."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from reportgen.spec.choices import CitationStyle, Format, HouseStyle, Paper, Preset, SectionName, StudyDesign
from reportgen.spec.keys.base import Keys
from reportgen.spec.values import FileName, FilePath, Probability, Words, as_list, short, spelled, stands_for

_AnyFormat = Annotated[Format, spelled(Format, {"word": "docx", "markdown": "md", "R": "r"})]


class Section(Keys):
    use: Annotated[SectionName, spelled(SectionName)] | None = Field(
        default=None, description="A built-in section. With `text` or `file`, your words come first."
    )
    title: Words | None = Field(default=None, description="The heading.")
    text: str | None = Field(default=None, description="Your own words, in Markdown.")
    file: FilePath | None = Field(
        default=None, description="A Markdown file, inside the spec's folder, in place of `text`."
    )


class ReportSpec(Keys):
    formats: Annotated[list[_AnyFormat], Field(min_length=1), short(as_list, list[_AnyFormat] | _AnyFormat)] = Field(
        default=["html", "pdf"], description="The files to write."
    )
    name: FileName | None = Field(
        default=None, description="The files' name, without folder or extension. The default is the spec's."
    )
    preset: Annotated[Preset, spelled(Preset)] = Field(
        default="review", description="How much the report shows and explains."
    )
    sections: list[Annotated[Section, short(stands_for("use"), Section | SectionName)]] | None = Field(
        default=None, description="The sections, in order. A plain name is a built-in one."
    )
    summary: bool = Field(default=True, description="Whether the report opens with a summary of its findings.")
    numbered: bool | None = Field(
        default=None, description="Whether to number the headings. By default, not if a title has its own number."
    )
    design: Annotated[StudyDesign, spelled(StudyDesign)] = Field(
        default="observational", description="After an experiment, sentences speak of effects and not associations."
    )
    prose: bool = Field(default=True, description="Whether to write the automatic sentences.")
    focus: str | None = Field(default=None, description="The predictor that the summary leads with.")
    confidence: Probability = Field(default=0.95, description="The level of every interval.")
    digits: Annotated[int, Field(ge=1, le=15)] = Field(
        default=3, description="Significant digits in tables and sentences."
    )
    decimals: Annotated[int, Field(ge=0, le=10)] | None = Field(
        default=None, description="Decimal places, in place of significant digits."
    )
    style: Annotated[HouseStyle, spelled(HouseStyle)] = Field(
        default="plain", description="How statistics are written in sentences and tables."
    )
    standardized: bool = Field(default=False, description="Whether to show standardized coefficients too.")
    paper: Annotated[Paper, spelled(Paper, {"A4": "a4", "Letter": "letter"})] = Field(
        default="a4", description="The paper size."
    )
    font_size: Annotated[float, Field(ge=7, le=20)] = Field(
        default=10.5, description="The size of the text, in points."
    )
    line_spacing: Annotated[float, Field(ge=0.8, le=3)] = Field(
        default=1.0, description="1 is single spacing, and 2 is double."
    )
    contents: bool | None = Field(
        default=None, description="Whether to list the sections. By default, a long report does."
    )
    bibliography: FilePath | None = Field(
        default=None, description="A BibTeX file, inside the spec's folder, whose works your text cites as [@key]."
    )
    citations: Annotated[CitationStyle, spelled(CitationStyle)] = Field(
        default="author-year", description="How citations and the list of references are written."
    )
    logo: FilePath | None = Field(default=None, description="An image for the title block, inside the spec's folder.")
    css: FilePath | None = Field(
        default=None, description="A style sheet, inside the spec's folder, applied after the built-in ones."
    )
    templates: FilePath | None = Field(
        default=None, description="A folder, inside the spec's, whose files override the built-in templates."
    )
