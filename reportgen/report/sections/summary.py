"""Page one: the answer, how good it is, and what limits trust."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping

from markupsafe import Markup

from reportgen.document.blocks import Block, Bullets, Callout, Figure, Paragraph, TableColumn, Tabular
from reportgen.document.plots import Plot
from reportgen.document.text import Reference, Text, plain
from reportgen.report import findings, meaning
from reportgen.report.context import Context, Item, OnRequest, sentences
from reportgen.report.meaning.events import event_of, is_case_control
from reportgen.report.meaning.evidence import is_clear
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.sections import comparison, performance, predictions
from reportgen.report.sections.model.plots import effect_figures
from reportgen.results.common import Finding

_MOST_LIMITS = 5
_EVIDENCE = {"extrapolation": "new_predictions", "overfitting": "scores", "no_better_than_mean": "scores"}
# Rows in no order and no groups are the ordinary case, and so are groups too small to show slopes of their own.
_SELDOM_TESTABLE = ("serial_correlation", "varying_slopes")
# What fits on two pages beside the summary.
_BRIEF_TABLE_ROWS = 14
_BRIEF_FIGURE_INCHES = 4.5


def finding(context: Context, effects: list[Text] | None = None, scored: Text | None = None) -> list[Text]:
    """First which model won and how well it predicts, if that was asked, and else the main estimate.

    A kind of model may word its own `effects`, and how well it `scored`.
    """
    analysis = context.analysis
    effects = meaning.headline(context) if effects is None else effects
    scored = performance.headline(context) if scored is None else scored
    chosen, new = comparison.headline(context), predictions.headline(context)
    known = analysis.prediction_summary.scores if analysis.prediction_summary else None
    if known and known.n > 1:
        said = [chosen, scored, new, *effects]
    elif known:
        said = [chosen, new, *effects, scored]
    elif analysis.performance.basis == "train":
        said = [*effects, chosen, new, scored]
    elif analysis.interpretation.focus or context.job.spec.report.design == "experiment":
        said = [*effects, chosen, scored, new]
    else:
        said = [chosen, scored, *effects, new]
    # Among several analyses there is no page one to give the size of the sample.
    if context.job.name:
        said.append(_sample(context))
    return list(filter(None, said))


def build(context: Context, answer: Callable[[Context], list[Text]] = finding) -> list[Item]:
    said, scored = answer(context), performance.headline(context)
    # How closely a model follows its own rows goes with the sample, where there is more to the finding than that.
    aside = scored if context.analysis.performance.basis == "train" and scored in said[2:][-1:] else ()
    items: list[Item] = [sentences(said[:-1] if aside else said)]
    if key_figures := performance.key_figures(context):
        names, values = zip(*key_figures, strict=True)
        columns = tuple(TableColumn((name,), "center") for name in names)
        # The sentences say all that it would.
        items.append(OnRequest(Tabular("key_figures", (), columns, (tuple((value,) for value in values),))))
    figures = [item for item in effect_figures(Phrases(context)) if isinstance(item, Figure) and _is_small(item)]
    return [*items, *_trust(context, aside), *figures[:1]]


def _own_error(context: Context) -> list[Text]:
    """The RMSE or the AUC on the fitted rows, which has no table of its own. An RMSE of counts has no yardstick."""
    words = Phrases(context)
    compares = words.experiment or (len(words.found.effects) == 1 and words.found.effects[0].groups)
    if context.analysis.performance.basis != "train" or words.counts or (words.binary and compares):
        return []
    said = plain(performance.headline(context))
    figures = [(name, value) for name, value in performance.key_figures(context) if name.startswith(("RMSE", "AUC"))]
    return [context.say("summary.own_error", name=name, value=value) for name, value in figures if value not in said]


def _sample(context: Context) -> Text:
    """What the estimates come from, counted in cases where weights or trials count them."""
    analysis, words = context.analysis, Phrases(context)
    found, seen, model = analysis.interpretation, analysis.exploration, analysis.reported
    markup = context.prose.markup
    size = markup("summary.training_rows" if found.training_only else "summary.rows", rows=model.fit.n)
    if seen.cases is not None and math.isfinite(found.total_weight):
        size = markup("summary.cases", cases=found.total_weight, rows=size)
    if model.cluster:
        size = markup("summary.clusters", rows=size, count=model.clusters, name=words.label(model.cluster))
    events, count = Markup(), analysis.counts["fitted"].events
    if count is not None and found.exposure:
        events = markup("summary.events_other", count=count)
    elif count is not None and words.binary:
        event = event_of(context)
        form = event.form if model.event is not None and event.form != "condition" else "other"
        events = markup(f"summary.events_{form}", count=count, event=event, grouped=seen.cases or model.cluster)
    said = [context.say("summary.sample", size=size, events=events)]
    if not words.experiment and any(is_clear(words, effect) for effect in found.effects):
        said.append(context.say("summary.associations"))
    said += [context.say("summary.case_control", odds=found.scale == "odds")] if is_case_control(context) else []
    return sentences([*said, *_own_error(context)]).text


def _limits(context: Context) -> list[Finding]:
    """Errors of the wrong shape or spread are seldom normal, and saying so too would add nothing."""
    limits = [finding for finding in context.analysis.findings if finding.severity != "note"]
    causes = {"non_linearity", "non_constant_variance"} & {finding.code for finding in limits}
    said = {"non_normality"} if causes else set()
    # Where the finding is that nothing is clear, the model's overall test only repeats it.
    words, weak = Phrases(context), context.analysis.finding("no_better_than_mean")
    if weak and weak.severity != "serious" and not weak.facts["held_out"] and (effects := words.found.effects):
        said |= set() if any(is_clear(words, effect) for effect in effects) else {weak.code}
    return [finding for finding in limits if finding.code not in said]


def _trust(context: Context, scored: Text) -> list[Block]:
    sample, limits = () if context.job.name else sentences([_sample(context), scored]).text, _limits(context)
    if not limits:
        return [sentences([sample, *_reassurance(context), _unchecked(context)])]
    sample = sentences([sample, _unchecked(context)]).text
    lines = [Paragraph(findings.summary(context, one), _evidence(context, one.code)) for one in limits[:_MOST_LIMITS]]
    if len(limits) > _MOST_LIMITS:
        lines.append(context.paragraph("summary.further_limits", count=len(limits) - _MOST_LIMITS))
    body = lines[0] if len(lines) == 1 else Bullets(tuple((line,) for line in lines))
    callout = Callout("warning", context.say("summary.limits"), (body,))
    return [Paragraph(sample), callout] if sample else [callout]


def _evidence(context: Context, code: str) -> Text:
    diagnostics = context.analysis.reported.diagnostics
    checked = diagnostics and any(check.code == code for check in diagnostics.checks)
    target = "checks" if checked else _EVIDENCE.get(code)
    return (Reference(target),) if target else ()


def _reassurance(context: Context) -> list[Text]:
    """Where no check failed: the minor points, or else how much the checks were able to tell."""
    analysis = context.analysis
    if notes := findings.leading_notes(context):
        return [findings.summary(context, note) for note in notes]
    if any(findings.is_idle(note.facts) for note in analysis.findings):
        return [context.say("summary.nothing_that_matters")]
    diagnostics = analysis.reported.diagnostics
    checks = diagnostics.checks if diagnostics else ()
    if any(check.verdict == "too_few" for check in checks):
        return [context.say("summary.too_few_to_tell")]
    return [context.say("summary.nothing_detected")] if any(c.verdict != "untested" for c in checks) else []


def _unchecked(context: Context) -> Text:
    diagnostics = context.analysis.reported.diagnostics
    checks = diagnostics.checks if diagnostics else ()
    untested = [check for check in checks if check.verdict == "untested" and check.code not in _SELDOM_TESTABLE]
    names = [plain(findings.passage(context, check.code, "name", check.facts)).lower() for check in untested]
    return context.say("summary.not_all_checked", names=names) if names else ()


def brief_exhibits(exhibits: Mapping[str, Block]) -> list[Figure | Tabular]:
    """The one figure and the one table that a brief report adds to its summary."""
    figures = (exhibits.get(id) for id in meaning.MAIN_FIGURES)
    shown = [f for f in figures if isinstance(f, Figure) and _is_small(f)][:1]
    tables = (exhibits.get(id) for id in ("coefficients", "anova"))
    return [*shown, *[t for t in tables if isinstance(t, Tabular) and len(t.rows) <= _BRIEF_TABLE_ROWS][:1]]


def _is_small(figure: Figure) -> bool:
    plot = figure.picture
    if not isinstance(plot, Plot):
        return False
    listed = max(len(panel.y.categories) for panel in plot.panels if panel)
    return -(-len(plot.panels) // plot.columns) * max(plot.row_height, listed / 6) <= _BRIEF_FIGURE_INCHES
