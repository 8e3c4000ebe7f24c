"""Running a report's script in R, and comparing what it leaves behind with the report's results."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest

from reportgen import pipeline
from reportgen.data import read
from reportgen.data.groups import group_rows
from reportgen.pipeline import study
from reportgen.report.rscript import r_script
from reportgen.results.scores import HIGHER_IS_BETTER
from reportgen.spec.load import load

needs_r = pytest.mark.skipif(not shutil.which("Rscript") and not os.environ.get("CI"), reason="R is not installed")
UTF8 = {**os.environ, "LC_ALL": "C.UTF-8"}

# Each script runs in an environment of its own, in one R process, because starting R takes longer than the scripts.
DRIVER = r"""
cell <- function(x)
  if (is.numeric(x)) ifelse(is.finite(x), sprintf("%.17g", x), "null") else encodeString(x, quote = '"')
run <- function(folder, script) {
  setwd(folder); RNGkind(sample.kind = "Rejection")
  env <- new.env()
  utils::capture.output(suppressMessages(suppressWarnings(source(script, env, print.eval = TRUE, encoding = "UTF-8"))))
  estimates <- if (inherits(env$fit, "merMod")) lme4::fixef(env$fit) else coef(env$fit)
  found <- list(coefficients = estimates, rows = nrow(env$d), best = env$best)
  if (!is.null(env$robust)) found$robust <- env$robust[, 2]
  if (!is.null(env$predictions)) found$predictions <- c(env$predictions)
  for (set in c("train", "validation", "cv", "test")) if (!is.null(scores <- env[[paste0(set, "_scores")]])) {
    scores <- rbind(scores)
    for (metric in colnames(scores)) found[[paste(set, metric)]] <- scores[, metric]
  }
  found
}
jobs <- matrix(commandArgs(TRUE), 2)
for (j in seq_len(ncol(jobs))) {
  found <- tryCatch(run(jobs[1, j], jobs[2, j]), error = function(e) list(error = conditionMessage(e)))
  found <- Filter(length, found)
  fields <- sprintf('"%s": [%s]', names(found), sapply(found, function(x) paste(cell(x), collapse = ",")))
  writeLines(paste0("{", paste(fields, collapse = ","), "}"), paste0(jobs[2, j], ".json"))
}
"""


def in_r(spec, expression, folder):
    """Run a spec's script in `folder`, and then evaluate an R expression. A vector comes back as a list, NA as None."""
    job = load(spec, folder=folder)
    script = pipeline.r_script(job, pipeline.study_all(job, pipeline.read_all(job)))
    answer = f'jsonlite::write_json({expression}, "answer.json", digits = NA, na = "null")'
    (folder / "script.R").write_text(f"{script}\n{answer}\n", encoding="utf-8")
    done = subprocess.run(["Rscript", "script.R"], cwd=folder, env=UTF8, capture_output=True, encoding="utf-8")
    require_success(done.stderr if done.returncode else "", script)
    return json.loads((folder / "answer.json").read_text(encoding="utf-8"))


def require_success(error, script):
    if "there is no package" in error and not os.environ.get("CI"):
        pytest.skip(error)
    assert not error, f"{error}\n{script}"


def run_scripts(jobs, scratch):
    """For each job by name: its analysis, its script, and what the script found."""
    made, arguments = {}, []
    for number, (name, job) in enumerate(jobs.items()):
        sources = read(job)
        if job.group is not None:
            sources = sources.take(group_rows(sources)[job.group])
        analysis = study(job, sources)
        path = scratch / f"{number}.R"
        path.write_text(script := r_script(job, analysis), encoding="utf-8")
        made[name] = analysis, script, path.with_suffix(".R.json")
        arguments += [job.folder, path]
    (scratch / "driver.R").write_text(DRIVER)
    subprocess.run(["Rscript", scratch / "driver.R", *arguments], check=True, env=UTF8)
    return {name: (*made[name][:2], json.loads(made[name][2].read_text(encoding="utf-8"))) for name in made}


def check_agreement(analysis, script, found):
    require_success(found.get("error", [""])[0], script)
    smooth = any(model.smooths for model in analysis.models)
    iterated = any(model.family == "negative_binomial" or model.own_start for model in analysis.models)
    tolerance = 0.02 if smooth else 1e-4 if iterated else 1e-6

    def close(key, expected):
        actual, expected = np.array(found[key], dtype=float), np.array(expected, dtype=float)
        np.testing.assert_allclose(actual, expected, tolerance, 1e-9, err_msg=f"{key}\n{script}")

    assert found["rows"] == [analysis.data.rows_used], script
    if any(model.r_call and not model.r_call.predict for model in analysis.models):
        assert "are not repeated here" in script
        close("coefficients", [c.estimate for c in analysis.reported.coefficients])
        return
    assert found.get("best") == ([analysis.selected] if len(analysis.models) > 1 else None), script
    if len(analysis.models) > 1 and analysis.plan.rule == "best":
        # The script may only name the winner, so it is judged by R's own scores.
        basis, metric = analysis.plan.basis, analysis.plan.metric
        rivals = [model.name for model in analysis.models if basis in model.metrics.sets]
        scores = dict(zip(rivals, found[f"{basis} {metric}"], strict=True))
        best = (max if metric in HIGHER_IS_BETTER else min)(scores.values())
        assert scores[analysis.selected] == pytest.approx(best, rel=tolerance), script
    coefficients = analysis.reported.coefficients
    if not analysis.reported.smooths:
        close("coefficients", [c.estimate for c in coefficients])
        if analysis.reported.std_errors != "classical":
            close("robust", [c.std_error for c in coefficients if not np.isnan(c.estimate)])
    for name in analysis.winner.metrics.sets.keys() - {"train"} or {"train"}:
        models = analysis.models if name in ("validation", "cv") else [analysis.winner]
        assert f"{name} {analysis.plan.metric}" in found, script
        for metric in (key.split()[1] for key in found if key.startswith(f"{name} ")):
            close(f"{name} {metric}", [m.metrics.sets[name].of(metric) for m in models if name in m.metrics.sets])
    if analysis.predictions:
        columns = analysis.predictions.columns
        keys = ["fit", "conf_low", "conf_high", "pred_low", "pred_high"][
            : len(found["predictions"]) // len(columns["fit"])
        ]
        close("predictions", np.concatenate([columns[key] for key in keys]))
