"""The short forms that belong to one key each, expanded before the key is checked."""

import re
from typing import Any

from reportgen.spec.values import stands_for

_R_FAMILY = re.compile(r"""([\w.]+) ?\( ?(?:(?:link ?= ?)?["'“]?(\w+)["'”]?)? ?\)""")


def resamples(given: Any) -> Any:
    return {"true": 1000, "yes": 1000, "false": None, "no": None}.get(str(given).lower(), given)


def model(given: Any) -> Any:
    if isinstance(given, dict) and (call := _R_FAMILY.fullmatch(str(given.get("family")))):
        return {"link": call[2], **given, "family": call[1]}
    return stands_for("formula")(given)


def folds(given: Any) -> int | str:
    if re.fullmatch(r"loo(cv)?|leave.one.out", str(given), re.IGNORECASE):
        return "loo"
    if not re.fullmatch(r"\d{1,12}", str(given), re.ASCII) or int(given) < 2:
        raise ValueError("must be a whole number of folds, at least 2, or loo for leave-one-out.")
    return int(given)


def cross_validation(given: Any) -> Any:
    switches: dict[str, Any] = {"true": {}, "yes": {}, "false": None, "no": None}
    return switches.get(given.lower(), {"folds": given}) if isinstance(given, str) else stands_for("folds")(given)


def evaluation(given: Any) -> Any:
    return {"select": {"rule": "none"}} if isinstance(given, str) and given.lower() == "none" else given
