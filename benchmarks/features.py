"""A job for each feature, at a size that would show work growing faster than it should."""

from typing import Any

RIGHT = "x1 + x2 + x3 + x4 + x5 + g"
TEN_FOLDS = {"cross_validation": {"folds": 10}}
LEAVE_ONE_OUT = {"cross_validation": {"folds": "loo"}}


def job(data: Any, model: Any, evaluation: Any = TEN_FOLDS, format: str = "html", **more: Any) -> tuple[str, Any]:
    return format, {"data": data, "models": {"main": model}, "evaluation": evaluation, **more}


def family(name: str, response: str) -> tuple[str, Any]:
    return job("outcomes.csv", {"formula": f"{response} ~ {RIGHT}", "family": name})


def once(data: str, formula: str, **options: Any) -> tuple[str, Any]:
    """With the default evaluation of a lone model."""
    return "html", {"data": data, "models": {"main": {"formula": formula, **options}}}


def analysis(**keys: Any) -> tuple[str, Any]:
    return "html", {"data": "outcomes.csv", "analyses": {"main": keys}}


def sweep(formula: str, **values: str) -> dict[str, Any]:
    return {"formula": formula, "sweep": values}


def feed(path: str) -> tuple[str, Any]:
    data: dict[str, Any] = {"path": path, "join": {"path": "shops.csv", "by": "shop"}}
    data["aggregate"] = {"by": "shop", "time": "date", "every": "week", "sum": "y", "mean": ["x1", "area"]}
    return job(data | {"lag": "y"}, "y ~ y_lag1 + x1 + area")


FEATURES = {
    "A description by group, 100,000 rows": analysis(describe={"columns": ["y", "x1", "amount", "event"], "by": "g"}),
    "A scatter plot with lines, 100,000 rows": analysis(plot={"x": "x1", "y": "y", "color": "g", "line": "lm"}),
    "ANOVA with Tukey's pairs, 100,000 rows": analysis(test="y ~ g"),
    "Mixed, 10,000 rows": once("small-panel.csv", "y ~ x1 + x2 + (x2 | person) + (1 | place)"),
    "Mixed logistic, 10,000 rows": once("small-panel.csv", "event ~ x1 + x2 + (1 | person)", family="binomial"),
    "Cox, 100,000 rows": once("survival.csv", f"Surv(time, status) ~ {RIGHT}"),
    "Ordinal, 100,000 rows": once("outcomes.csv", f"grade ~ {RIGHT}", family="ordinal"),
    "Multinomial, 100,000 rows": once("outcomes.csv", f"grade ~ {RIGHT}", family="multinomial"),
    "Lasso, 100,000 rows": once("outcomes.csv", f"y ~ {RIGHT}", penalty="lasso"),
    "Stepwise, 100,000 rows": once("outcomes.csv", "y ~ (x1 + x2 + x3 + x4 + x5)^2 + g", stepwise="both"),
    "Fixed effects, 100,000 rows": once("panel.csv", "y ~ x1 + x2", absorb=["person", "place"]),
    "50,000 absorbed levels, 1,000,000 rows": once("large-panel.csv", "y ~ x1 + x2", absorb=["person"]),
    "Instruments, 100,000 rows": once("outcomes.csv", f"y ~ {RIGHT}", instruments={"x1": ["instrument"]}),
    "A random forest, 1,000 rows": once("few.csv", f"y ~ {RIGHT}", learner="random_forest"),
    "20 imputations, 5,000 rows": once("gaps.csv", f"y ~ {RIGHT}", impute=20),
    "A monitor, 100,000 rows": job("days.csv", "y ~ x1 + x2", monitor={"column": "date", "days": 7}),
    "Currency signs, 1,000,000 rows": job("money.csv", "y ~ ."),
    "A feed of 1,000 small files": feed("small-exports"),
    "500 predictors, 5,000 rows": job("wide.csv", "y ~ ."),
    "A factor of 300 levels, 30,000 rows": job("levels.csv", "y ~ ."),
    "200 candidates, 5,000 rows": job("medium.csv", sweep("y ~ poly(x1, a) + poly(x2, b)", a="1..20", b="1..10")),
    "Leave-one-out, seven degrees, 100,000 rows": job(
        "outcomes.csv", sweep("y ~ poly(x1, degree) + g", degree="1..7"), LEAVE_ONE_OUT
    ),
    "Ten splines, 100,000 rows": job("outcomes.csv", sweep("amount ~ ns(x1, df = k) + g", k="1..10")),
    "Two smooths, 100,000 rows": job("outcomes.csv", "amount ~ s(x1) + s(x2) + g"),
    "Binomial, 100,000 rows": family("binomial", "event"),
    "Quasibinomial, 100,000 rows": family("quasibinomial", "event"),
    "Poisson, 100,000 rows": family("poisson", "count"),
    "Quasipoisson, 100,000 rows": family("quasipoisson", "count"),
    "Negative binomial, 100,000 rows": family("negative_binomial", "count"),
    "Gamma, 100,000 rows": job("outcomes.csv", {"formula": f"amount ~ {RIGHT}", "family": "gamma", "link": "log"}),
    "HC3 errors, 1,000,000 rows": job("large.csv", {"formula": "y ~ .", "std_errors": "HC3"}),
    "Clustered errors, 30,000 rows": job("levels.csv", {"formula": "y ~ x1 + x2", "std_errors": {"cluster": "g"}}),
    "1,000 bootstrap samples, 100,000 rows": job("outcomes.csv", {"formula": f"y ~ {RIGHT}", "bootstrap": 1000}),
    "20 repeats of ten folds, 100,000 rows": job(
        "outcomes.csv", sweep("y ~ poly(x1, degree)", degree="1..3"), {"cross_validation": {"repeats": 20}}
    ),
    "1,000,000 new rows, HTML": job("medium.csv", f"y ~ {RIGHT}", predict="large.csv"),
    "1,000,000 new rows, PDF": job("medium.csv", f"y ~ {RIGHT}", format="pdf", predict="large.csv"),
    "1,000,000 new rows, CSV": job("medium.csv", f"y ~ {RIGHT}", format="csv", predict="large.csv"),
    "A workbook of 100,000 rows": job("outcomes.xlsx", f"y ~ {RIGHT}"),
    **{
        f"5,000 rows to {format}": job("medium.csv", f"y ~ {RIGHT}", format=format)
        for format in ("html", "pdf", "docx", "md", "json", "r")
    },
}

SLOW_FEATURES = {
    "A feed of 10,000,000 rows": feed("large-exports"),
    "500 predictors, PDF": job("wide.csv", "y ~ .", format="pdf"),
    "Leave-one-out, logistic, 5,000 rows": job(
        "medium.csv", {"formula": f"event ~ {RIGHT}", "family": "binomial"}, LEAVE_ONE_OUT
    ),
}
