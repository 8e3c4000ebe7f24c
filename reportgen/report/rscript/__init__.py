"""A short R script that repeats the analysis, with the same rows, sets and numbers."""

from __future__ import annotations

from reportgen.candidates import expand_candidates
from reportgen.formula import names_in
from reportgen.report.rscript import plan as plans
from reportgen.report.rscript import results, scores
from reportgen.report.rscript.code import column, wrap
from reportgen.report.rscript.formulas import Rewriter, spelt_for, with_sizes
from reportgen.report.rscript.models import RModel, RModels
from reportgen.report.rscript.rows import RowsCode, column_names
from reportgen.results.data import DataSummary
from reportgen.results.regression import Regression
from reportgen.spec.job import Job


def r_script(job: Job, analysis: Regression, *, printed: bool = False) -> str:
    """A script that is `printed` in a report leaves out long inline data."""
    plan, summary = analysis.plan, analysis.prediction_summary
    reading, names = analysis.data.reading, {model.name for model in analysis.models}
    candidates = expand_candidates(job.spec, column_names(job, analysis.data), reading.index)
    rows = RowsCode(job, analysis.data, [candidate for candidate in candidates if candidate.name in names], printed)
    models = _models(rows, analysis)
    winner = next(model for model in models.members if model.result.name == analysis.selected)
    if not (scores.can_score(plan) and all(model.prediction for model in models.members)):
        return _unscored(analysis, rows, winner, models.frame)
    sets = (scored for model in analysis.models if model.metrics for scored in model.metrics.sets.values())
    unseen = any(scored.unpredicted for scored in sets)
    unseen_new = bool(summary and summary.unseen_level)
    predictor = models.predictor(unseen=unseen or unseen_new)
    predict = "predicted" if predictor else "predict"

    choice = _choice(analysis, models, winner, predict, unseen)
    fitter = "models[[best]]" if len(models.members) > 1 else "model"
    final = [f"fit <- {fitter}(d)"] if plan.refit else []
    final += results.inference(analysis, winner, "d" if plan.refit else plans.training(plan))
    new = []
    if summary:
        formula = winner.candidate.formula
        absent = [name for name in formula.groups if name not in (*summary.inputs, summary.id)]
        random = [name for term in formula.specials for name in names_in(term) if formula.groups]
        new = rows.new([name for name in dict.fromkeys((*winner.candidate.inputs, *random)) if name not in absent])
        new += [column("new", name) + ' <- "(new)"' for name in absent]
        new += results.predictions(analysis, winner, predict, unseen=unseen_new)
    helpers = predictor + scores.scorer(plan, winner, rows.find)
    if any("score_known(" in line for line in choice):
        helpers.append(scores.SCORE_KNOWN)
    return script(models.preamble() + rows.fitted(), plans.partition(plan, rows.find), helpers, choice, final, new)


def data_code(job: Job, data: DataSummary, printed: bool, *, complete: bool = True) -> list[str]:
    """The lines that define `d`: the analysis's variables, as the report had them. Gaps stay unless `complete`."""
    return RowsCode(job, data, (), printed).fitted(complete=complete)


def script(*parts: list[str]) -> str:
    """Each part is a paragraph of lines, which are wrapped."""
    paragraphs = ("\n".join(part).split("\n") for part in parts if part)
    return "\n\n".join("\n".join(row for line in lines for row in wrap(line)) for lines in paragraphs) + "\n"


def _unscored(analysis: Regression, rows: RowsCode, winner: RModel, frame: str) -> str:
    """The chosen model alone, where R cannot score every candidate as the report did."""
    plan = analysis.plan
    fitted = "d" if plan.refit else plans.training(plan)
    if winner.result.kind != "glm" and not winner.result.r_call:
        return script(rows.fitted(), ["# R has no call that gives this model, so the script only prepares its rows."])
    lines = ["# The report's scores and predictions are not repeated here. This is the model that it reports."]
    lines += [f"fit <- {winner.fitting(fitted)}", *results.inference(analysis, winner, fitted)]
    return script(RModels([winner], frame).preamble() + rows.fitted(), plans.partition(plan, rows.find), lines)


def _models(rows: RowsCode, analysis: Regression) -> RModels:
    frame = "d"
    while frame in rows.kept:  # inside a formula, a column would hide the data frame
        frame += "d"
    replays = bool(analysis.plan.split or analysis.plan.folds_kind or analysis.prediction_summary)
    rewrite = Rewriter(frame, {variable.name: variable.kind for variable in analysis.data.variables}, replays)
    members = []
    for candidate, result in zip(rows.candidates, analysis.models, strict=True):
        sizes = analysis.expansions[result.name].smooth_sizes if result.name in analysis.expansions else ()
        members.append(RModel(candidate, result, with_sizes(spelt_for(candidate.formula, rows.kept), sizes), rewrite))
    return RModels(members, frame)


def _choice(analysis: Regression, models: RModels, winner: RModel, predict: str, unseen: bool) -> list[str]:
    """Fit, compare, and score the winner, which is left in `fit`."""
    plan, frame = analysis.plan, plans.training(analysis.plan)
    held_out = scores.held_out(analysis, predict, unseen=unseen)
    if len(models.members) > 1:
        lines = [*models.listing(), f"fits <- lapply(models, function(model) model({frame}))", *held_out]
        lines += [*scores.selection(analysis, unseen=unseen), "fit <- fits[[best]]"]
    elif plan.folds_kind or plan.refit or not models.shared_inverse or winner.rewrite(winner.formula) != winner.formula:
        lines = [f"model <- {models.fitter(winner)}", f"fit <- model({frame})", *held_out]
    else:
        lines = [f"fit <- {winner.fitting(frame)}", *held_out]
    if "test" in plan.sizes:
        lines.append(f"(test_scores <- {scores.score_rows('test', predict, unseen=unseen)})")
    elif not plan.basis:
        lines.append(f"(train_scores <- {scores.score_rows(frame, predict, unseen=False)})")
    return lines
