"""The same sets and folds, drawn from R's random numbers in the same order."""

from __future__ import annotations

from collections.abc import Callable

from reportgen.formula import quote
from reportgen.report.rscript.code import call, column, strings, vector
from reportgen.results.evaluation import Plan
from reportgen.table import number_text

Finder = Callable[[str], str]  # a name in the spec to its column


def training(plan: Plan) -> str:
    """The data frame that candidates are fitted to."""
    return "train" if plan.split else "d"


def partition(plan: Plan, find: Finder) -> list[str]:
    lines = []
    if "random" in (plan.split, plan.folds_kind):
        if plan.sampler == "fast":
            lines.append("# This many rows were shuffled by a faster method, so R's sets and scores differ a little.")
        kind = '"Rounding"' if plan.sampler == "rounding" else None
        lines.append(call("set.seed", str(plan.seed), sample_kind=kind))
        if plan.stratify:
            values = column("d", find(plan.stratify))
            quartile = f"findInterval(as.numeric({values}), quantile(as.numeric({values}), 1:3 / 4))"
            lines.append(f"stratum <- {quartile if plan.stratify_quartiles else values}")
    if plan.split:
        lines += _sets(plan, find)
        lines += [f"{name} <- d[set == {quote(name)}, ]" for name in plan.sizes]
    lines += _folds(plan, find)
    if plan.sampler == "rounding":
        lines.append('RNGkind(sample.kind = "Rejection")  # as it was, for whatever follows')
    return lines


def _sets(plan: Plan, find: Finder) -> list[str]:
    if plan.split_column:
        return [f"set <- tolower({column('d', find(plan.split_column))})"]
    names = strings(plan.shares)
    if plan.time:
        sizes = vector(str(plan.sizes[name]) for name in plan.shares)
        return [f'set <- rep({names}, {sizes})[rank({column("d", find(plan.time))}, ties.method = "min")]']
    if plan.group:
        shares = vector(map(number_text, plan.shares.values()))
        lines = [_groups("d", find(plan.group)), "n <- max(group)"]
        lines.append(f"set <- rep({names}, diff(c(0, floor(n * cumsum({shares}) + 1e-9))))")
    else:
        lines = [f"set <- rep({names}, {vector(str(plan.sizes[name]) for name in plan.shares)})"]
    if plan.stratify:
        strata = "stratum[!duplicated(group)]" if plan.group else "stratum"
        lines += [
            "drawn <- sample(length(set))",
            f"place <- ave(drawn, {strata}[drawn], FUN = function(i) (seq_along(i) - 0.5) / length(i))",
            "set[drawn[order(place)]] <- set",
        ]
    else:
        lines.append("set[sample(length(set))] <- set")
    return [*lines, "set <- set[group]"] if plan.group else lines


def _groups(frame: str, name: str) -> str:
    return f"group <- match({column(frame, name)}, unique({column(frame, name)}))"


def _folds(plan: Plan, find: Finder) -> list[str]:
    frame = training(plan)
    if plan.folds_kind is None:
        return []
    if plan.fold_column:
        return [f"fold <- {column(frame, find(plan.fold_column))}"]
    if plan.time:
        return [
            f"time <- as.integer(factor(xtfrm({column(frame, find(plan.time))})))",
            f"fold <- ((time - 1) * {plan.folds + 1}) %/% max(time)  # 0 is only trained on",
        ]
    lines = [_groups(frame, find(plan.group))] if plan.group else []
    if plan.folds_kind != "random":
        return [*lines, f"fold <- {'group' if plan.group else f'seq_len(nrow({frame}))'}"]
    labels = f"rep(1:{plan.folds}, length.out = {'max(group)' if plan.group else f'nrow({frame})'})"
    draw = f"sample({labels})"
    if plan.stratify:
        strata = 'stratum[set == "train"]' if plan.split else "stratum"
        if plan.group:
            strata += "[!duplicated(group)]"
        lines += [
            "deal <- function(labels, stratum, drawn = sample(length(labels)))",
            "  replace(labels, drawn[order(match(stratum, unique(stratum))[drawn])], labels)",
        ]
        draw = f"deal({labels}, {strata})"
    if plan.group:
        draw += "[group]"
    return [*lines, f"folds <- replicate({plan.repeats}, {draw})" if plan.repeats > 1 else f"fold <- {draw}"]
