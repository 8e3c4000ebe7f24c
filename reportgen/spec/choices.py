"""The words that keys choose among. Nothing slow is imported, since the command's help reads them."""

from typing import Literal, get_args

ClassFamily = Literal["ordinal", "multinomial"]
CLASS_FAMILIES: tuple[str, ...] = get_args(ClassFamily)
Family = Literal[
    "gaussian", "binomial", "quasibinomial", "poisson", "quasipoisson", "gamma", "negative_binomial", ClassFamily
]
Link = Literal["identity", "log", "logit", "probit", "cloglog", "inverse", "sqrt"]
Errors = Literal["classical", "HC0", "HC1", "HC2", "HC3"]
Metric = Literal[
    "rmse", "mae", "r_squared", "rmse_relative", "rmse_log", "log_loss", "auc", "accuracy", "brier", "concordance"
]
Format = Literal["html", "pdf", "docx", "md", "json", "r", "csv"]
VariableType = Literal["number", "factor", "date"]
Rule = Literal["best", "one_se", "none"]
Sampler = Literal["rejection", "rounding"]
Preset = Literal["review", "coursework", "brief", "prediction"]
SectionName = Literal[
    "summary", "data", "method", "comparison", "model", "performance", "diagnostics", "predictions",
    "analyses", "appendix",
]  # fmt: skip
StudyDesign = Literal["observational", "experiment"]
CitationStyle = Literal["author-year", "numbered"]
HouseStyle = Literal["plain", "apa"]
Paper = Literal["a4", "letter"]
