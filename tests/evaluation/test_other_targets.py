"""A response that is neither a number nor a yes or no needs no code in the sections on scores."""

from dataclasses import replace

import numpy as np

from reportgen.document.blocks import Figure, Paragraph, Tabular
from reportgen.document.text import plain
from reportgen.report.context import Context
from reportgen.report.sections import method, performance, predictions
from reportgen.results.evaluation import Pairs
from reportgen.results.scores import Metrics, Scores
from tests.conftest import job_for


def test_a_survival_target_gets_its_own_score_and_no_plot(analyse):
    x, y = np.random.default_rng(1).normal(size=(2, 40))
    spec = {"models": {"m": "y ~ x"}, "evaluation": {"split": {"train": 0.5, "test": 0.5}}}
    spec["predict"] = {"columns": {"x": [0]}}
    analysis, test = analyse(spec, x=x, y=y), Scores(20, concordance=0.7)
    scored = {"scores": test, "baseline": Scores(20, concordance=0.5), "pairs": Pairs(np.empty(0), np.empty(0))}
    analysis = replace(
        analysis,
        plan=replace(analysis.plan, target="survival", metric="concordance"),
        models=(replace(analysis.winner, metrics=Metrics(Scores(20, concordance=0.8), test=test)),),
        performance=replace(analysis.performance, gain=None, **scored),
    )
    context = Context(analysis, job_for(spec, {"x": x, "y": y}))
    assert "concordance is 0.700, against 0.500 for a model with no predictors" in plain(performance.headline(context))
    assert performance.key_figures(context)[1:] == [("Test concordance", "0.700")]
    blocks = [*method.build(context), *performance.build(context), *predictions.build(context)]
    assert not any(isinstance(block, Figure) for block in blocks)
    assert not any("RMSE" in plain(block.text) for block in blocks if isinstance(block, Paragraph))
    scores, new = (block for block in blocks if isinstance(block, Tabular))
    assert [plain(column.header) for column in scores.columns] == ["Set", "Rows", "Concordance"]
    assert "Predicted relative hazard" in plain(new.caption)
