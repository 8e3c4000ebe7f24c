"""Rules between the keys of one part of a spec. Each yields a key within that part, and what is wrong with it."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Iterator
from typing import Any, get_args

from reportgen.errors import Fault, did_you_mean
from reportgen.resources import finding_codes
from reportgen.spec.choices import Metric
from reportgen.spec.defaults import inapplicable, names_rows
from reportgen.spec.keys import (
    AnalysisSpec,
    CrossValidation,
    Evaluation,
    Expect,
    Model,
    ReportSpec,
    Section,
    Select,
    Source,
    Spec,
    Split,
    VariableSpec,
)
from reportgen.spec.keys.analysis import QUESTIONS
from reportgen.spec.shape import ORIGINS

SETS = ("train", "validation", "cv", "test")
SEVERITIES = ("note", "warning", "serious")

_OF_THE_WHOLE_REPORT = {
    *("formats", "name", "summary", "numbered", "contents"),
    *("paper", "font_size", "line_spacing", "logo", "css", "templates"),
}
_PROBABILITY_LINKS = ("logit", "probit", "cloglog", "log")
_COUNT_LINKS = ("log", "identity", "sqrt")
_LINKS = {
    "gaussian": ("identity", "log", "inverse"),
    "binomial": _PROBABILITY_LINKS,
    "quasibinomial": _PROBABILITY_LINKS,
    "poisson": _COUNT_LINKS,
    "quasipoisson": _COUNT_LINKS,
    "negative_binomial": _COUNT_LINKS,
    "gamma": ("inverse", "log", "identity"),
    "ordinal": ("logit",),
    "multinomial": ("logit",),
}


def _source(source: Source) -> Iterator[Fault]:
    given = [key for key in ORIGINS if getattr(source, key) is not None]
    if len(given) > 1:
        yield Fault(f'gives both "{given[0]}" and "{given[1]}". Keep one.')
    if source.decimal and source.decimal == source.thousands:
        yield Fault("is the same mark as the decimal one.", ("thousands",))
    if source.encoding and not _is_encoding(source.encoding):
        yield Fault(f'"{source.encoding}" is not a text encoding. Try utf-8, utf-16 or cp1252.', ("encoding",))
    if aggregate := source.aggregate:
        if source.stack:
            yield Fault('gives both "stack" and "aggregate". Keep one.')
        if not aggregate.time and (not aggregate.by or "every" in aggregate.model_fields_set):
            yield Fault('needs "time", a date column, or only "by", the columns that make a group.', ("aggregate",))
        if not (aggregate.sum or aggregate.mean or aggregate.count):
            yield Fault('needs "sum", "mean" or "count".', ("aggregate",))
    if source.window and source.window.days < 1:
        yield Fault("must be at least 1.", ("window", "days"))
    if source.columns is not None:
        lengths = {name: len(values) for name, values in source.columns.items()}
        longest = max(lengths, key=lengths.__getitem__, default="")
        if not lengths.get(longest):
            yield Fault("holds no values. Write each column as in x: [1, 2, 3].", ("columns",))
        for name, length in lengths.items():
            if length != lengths[longest]:
                problem = f'has a length of {length}, but "{longest}" has {lengths[longest]}. Write NA for a gap.'
                yield Fault(problem, ("columns", name))


def _is_encoding(name: str) -> bool:
    try:
        codecs.lookup(name)
        "a".encode(name)  # refuses codecs that are not for text, such as zlib
    except (LookupError, ValueError):
        return False
    return True


def _variable(variable: VariableSpec) -> Iterator[Fault]:
    if variable.levels and variable.reference and variable.reference not in variable.levels:
        hint = did_you_mean(variable.reference, variable.levels)
        yield Fault(f'"{variable.reference}" is not among the levels listed.{hint}', ("reference",))
    for key in ("levels", "reference"):
        if variable.type in ("number", "date") and getattr(variable, key):
            yield Fault(f"applies to a factor, but the type is {variable.type}. Remove one of the two.", (key,))
    if variable.format and variable.type == "number":
        yield Fault("applies to dates, but the type is number. Remove one of the two.", ("format",))


def _model(options: Model) -> Iterator[Fault]:
    if options.link and options.link not in (links := _LINKS[options.family]):
        problem = f"the {options.family} family takes the links {', '.join(links)}."
        suited = next(family for family, links in _LINKS.items() if options.link in links)
        yield Fault(f'{problem} For {options.link}, set "family: {suited}".', ("link",))
    if options.smearing and options.family != "gaussian":
        yield Fault(f"is for least squares. A {options.family} model already predicts means.", ("smearing",))


def _split(split: Split) -> Iterator[Fault]:
    shares = [share for share in (split.train, split.validation, split.test) if share is not None]
    if bool(split.column) == bool(shares):
        yield Fault("takes either shares, as in {train: 0.8, test: 0.2}, or a column that names each row's set.")
    elif split.train is not None and len(shares) > 1 and abs(sum(shares) - 1) > 1e-9:
        yield Fault(
            f"the shares add up to {sum(shares):.10g}. Make them add up to 1, as in 0.8 and 0.2, or 2/3 and 1/3."
        )
    elif split.train == 0 or (split.train is None and sum(shares) > 1 - 1e-9):
        yield Fault("leaves no rows to train on. Give train a share, as in {train: 0.8, test: 0.2}.")


def _cross_validation(plan: CrossValidation) -> Iterator[Fault]:
    if plan.column and "folds" in plan.model_fields_set:
        yield Fault('gives both "folds" and "column". Keep one.')
    if plan.repeats > 1 and (plan.column or plan.folds == "loo"):
        yield Fault("needs random folds, and these would be the same each time. Give a number of folds.", ("repeats",))


def _select(select: Select) -> Iterator[Fault]:
    if select.model and select.rule != "best":
        yield Fault('names the winner under "model", so "rule" has nothing to decide. Keep one.')


def _evaluation(plan: Evaluation) -> Iterator[Fault]:
    for key in ("split", "cross_validation", "refit"):
        if plan.side_by_side and getattr(plan, key):
            yield Fault('does not apply, because with the rule "none" no rows are held out. Remove one.', (key,))
    if plan.optimism and plan.side_by_side:
        yield Fault('corrects the scores of one chosen model, and the rule "none" chooses none.', ("optimism",))
    if plan.optimism and plan.time:
        yield Fault('draws rows at random, and "time" takes them in order. Keep one.', ("optimism",))
    if plan.time and plan.stratify:
        yield Fault('cannot be combined with "time", which takes the rows in order. Keep one.', ("stratify",))
    if plan.time and plan.cross_validation and plan.cross_validation.repeats > 1:
        yield Fault('needs random folds, and "time" takes the rows in order.', ("cross_validation", "repeats"))


def _section(section: Section) -> Iterator[Fault]:
    if section.text is not None and section.file:
        yield Fault('gives both "text" and "file". Keep one.')
    if not (section.use or section.text or section.file or section.title):
        yield Fault('is empty. Name a built-in section, or give your own "title" and "text".')


def _report(report: ReportSpec) -> Iterator[Fault]:
    used = [section.use for section in report.sections or ()]
    for index, name in enumerate(used):
        if name and name in used[:index]:
            yield Fault(f'the section "{name}" is listed twice. Remove one.', ("sections", index))


def _expect(expect: Expect) -> Iterator[Fault]:
    scores = [f"{prefix}{metric}" for prefix in ("", *(f"{name}_" for name in SETS)) for metric in get_args(Metric)]
    scores += ["new_coverage", *(f"new_{metric}" for metric in get_args(Metric))]
    for key, bounds in (("max", expect.max), ("min", expect.min)):
        for name in bounds:
            if name not in scores:
                hint = did_you_mean(name, scores) or " Name a set and a metric, as in test_rmse."
                yield Fault(f'"{name}" is not a score.{hint}', (key, name))
    if named := [word for word in expect.no_findings if word not in SEVERITIES]:
        known = [*SEVERITIES, *finding_codes()]
        for word in named:
            if word not in known:
                hint = did_you_mean(word, known) or " Write note, warning, serious or a finding's code."
                yield Fault(f'"{word}" is not a severity or a finding.{hint}', ("no_findings",))


def _question(analysis: AnalysisSpec) -> Iterator[Fault]:
    if len(given := analysis.questions) > 1:
        yield Fault(f'gives both "{given[0]}" and "{given[1]}". Make each an analysis of its own, under "analyses".')
    if analysis.text is not None and analysis.file:
        yield Fault('gives both "text" and "file". Keep one.')
    if analysis.predict and analysis.predict.stack:
        yield Fault('applies only to "data". Give the new rows in their long form.', ("predict", "stack"))
    for step in ("join", "aggregate", "lag", "diff"):
        if analysis.predict and getattr(analysis.predict, step):
            yield Fault('applies only to "data". Give the new rows the columns that it makes.', ("predict", step))
    if analysis.predict and analysis.predict.exclude:
        yield Fault('applies only to "data". Choose the new rows with "filter".', ("predict", "exclude"))
    for key in ("predict", "monitor"):
        if getattr(analysis, key) and not analysis.models:
            yield Fault('needs "models" beside it, in the same analysis.', (key,))
    if analysis.monitor and analysis.predict:
        yield Fault('predicts the newest rows itself. Give "predict" an analysis of its own.', ("monitor",))
    if analysis.monitor and analysis.monitor.days < 1:
        yield Fault("must be at least 1.", ("monitor", "days"))


def _analysis(analysis: AnalysisSpec) -> Iterator[Fault]:
    yield from _question(analysis)
    if not (analysis.questions or analysis.title or analysis.text or analysis.file or analysis.show):
        yield Fault(f"is empty. Give it one of: {', '.join(QUESTIONS)}, text.")
    if "evaluation" in analysis.model_fields_set and not analysis.models:
        yield Fault('applies only to "models". Remove it.', ("evaluation",))
    for key in sorted(analysis.report.model_fields_set & _OF_THE_WHOLE_REPORT):
        yield Fault('applies to the whole report. Move it to "report" at the top level.', ("report", key))
    if analysis.show is not None and analysis.report.sections is not None:
        yield Fault('gives both "show" and "report.sections". Keep one.')


def _spec(spec: Spec) -> Iterator[Fault]:
    if not spec.analyses:
        yield from _question(spec)
        return
    for key in (*QUESTIONS, "predict", "monitor", "text", "file", "show"):
        if getattr(spec, key):
            yield Fault('cannot stand beside "analyses". Move it into an analysis.', (key,))
    for index, section in enumerate(spec.report.sections or ()):
        if section.use not in (None, "summary", "analyses", "appendix"):
            problem = f'"{section.use}" is a section of one analysis. List it under that analysis\'s "show".'
            yield Fault(problem, ("report", "sections", index))
    for key in sorted(set.intersection(*(inapplicable(spec, own) for own in spec.analyses.values()))):
        if getattr(spec.expect, key):
            cause = "reads the default data" if key == "max_age" else "selects a model"
            yield Fault(f"would never be checked, since no analysis {cause}. Move it or remove it.", ("expect", key))
    for name, own in spec.analyses.items():
        for column in own.data.derive:
            if column in spec.data.derive and not names_rows(own.data):
                problem = "is derived already in the default data. Give this one another name."
                yield Fault(problem, ("analyses", name, "data", "derive", column))


RULES: dict[type, Callable[[Any], Iterator[Fault]]] = {
    Spec: _spec,
    AnalysisSpec: _analysis,
    Source: _source,
    VariableSpec: _variable,
    Model: _model,
    Split: _split,
    CrossValidation: _cross_validation,
    Select: _select,
    Evaluation: _evaluation,
    Section: _section,
    ReportSpec: _report,
    Expect: _expect,
}
