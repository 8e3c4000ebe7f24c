"""From the rows read to the rows used: derived columns, filters, factors and complete cases."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import timedelta
from math import isfinite

from reportgen.candidates import Candidate
from reportgen.formula import (
    Call,
    Constant,
    Node,
    column_or_name,
    deparse,
    find_column,
    names_in,
    parse,
    parse_expression,
    quote,
    quote_name,
    sort_levels,
)
from reportgen.report.rscript.code import call, column, strings, vector, within
from reportgen.report.rscript.formulas import Rewriter, functions_in
from reportgen.report.rscript.reading import SourceCode
from reportgen.report.rscript.steps import aggregating, key_of, lagging
from reportgen.results.data import DataSummary, Variable
from reportgen.spec.job import Job
from reportgen.spec.keys import Source

_CHECK = "# Stop where R has not read the data as the report did: these are the report's rows and means."


def column_names(job: Job, data: DataSummary) -> list[str]:
    return list(dict.fromkeys((*data.reshaped.names, *job.spec.data.derive)))


class RowsCode:
    def __init__(self, job: Job, data: DataSummary, candidates: Sequence[Candidate], printed: bool) -> None:
        self.job, self.data, self.printed = job, data, printed
        self.names = column_names(job, data)
        self.declared = {column_or_name(name, self.names): keys for name, keys in job.spec.variables.items()}
        self.candidates = candidates
        reshaped = data.reshaped
        self.reworked = bool(data.reading.files or reshaped.joins or reshaped.aggregated or reshaped.lags)
        plan = job.spec.evaluation
        roles = (plan.split and plan.split.column, plan.cross_validation and plan.cross_validation.column)
        used = {self.find(name) for name in (*roles, plan.stratify, plan.group, plan.time) if isinstance(name, str)}
        used.update((variable.name for variable in data.variables), *(one.columns for one in candidates))
        self.kept = [name for name in self.names if name in used]
        self.by = self.find(job.spec.batch.by) if job.spec.batch and job.group is not None else None

    def find(self, name: str) -> str:
        return find_column(name, self.names)

    def fitted(self, *, complete: bool = True) -> list[str]:
        """The definition of `d`."""
        source, reading = self.job.spec.data, self.data.reading
        conditions = self._conditions(source, self.names)
        monitor = self.job.spec.monitor
        needed = [*self.kept, *(name for condition in conditions for name in names_in(condition))]
        needed += [self.find(monitor.column)] if monitor else []
        stacked, reshaped = self.data.stacked, self.data.reshaped
        steps, inputs = _derivations(source.derive.items(), reshaped.names, needed)
        grouping, group_inputs = _derivations(source.derive.items(), reshaped.names, [self.by] if self.by else [])
        wanted = {*inputs, *group_inputs, *(stacked.columns if stacked else ())}
        inputs = [name for name in reading.names if name in (reading.kinds if self.reworked else wanted)]
        lines = self._locale([*conditions, *(node for _, node in steps)])
        lines += SourceCode(
            "d", source, reading, self.data.source, inputs, self.declared, self.job.folder, self.printed
        ).lines()
        lines += self._joining("d", reshaped.unaggregated) + self._stacking()
        if reshaped.aggregated and source.aggregate:
            lines += aggregating(reshaped.aggregated, source.aggregate, reshaped.unaggregated)
        for lagged in reshaped.lags:
            lines += lagging(lagged, whole_periods=bool(getattr(source, lagged.kind).every))
        lines += self._derived("d", grouping, replays=False) + self._own_group("d", self.by)
        derived = self._derived("d", steps, replays=False)
        lines += derived
        if self.job.spec.predict and self._derived("d", steps, replays=True) != derived:
            lines.append("every_row <- d")
        lines += [f"d <- subset(d, {deparse(condition)})" for condition in conditions]
        if monitor:
            day, end = quote_name(self.find(monitor.column)), self.job.as_of + timedelta(1)
            first = end - timedelta(monitor.days)
            lines += [f'new <- subset(d, {day} >= "{first}" & {day} < "{end}")', f'd <- subset(d, {day} < "{first}")']
        lines += [line for variable in self.data.variables for line in self._declare(variable)]
        # A file may bring empty columns, which the report never named and na.omit() would count as gaps.
        whole = bool(source.columns) and not (stacked or self.reworked) and self.kept == [*inputs, *dict(steps)]
        chosen = "d" if whole else f"d[{strings(self.kept)}]"
        lines.append(f"d <- na.omit({chosen})" if complete else f"d <- {chosen}")
        lines += self._check()
        plan = self.job.spec.evaluation
        if len(self.kept) == 1 and (plan.split or plan.cross_validation or len(self.candidates) > 1):
            lines.append("d$.row <- seq_len(nrow(d))  # R turns a subset of one column into a vector")
        return lines

    def _joining(self, frame: str, wanted: Collection[str]) -> list[str]:
        lines, data = [], self.data
        for join, done, file in zip(self.job.spec.data.join, data.reshaped.joins, data.reading.lookups, strict=True):
            if file.reading and (added := [name for name in done.columns if name in wanted]):
                path = quote(file.name) if data.reading.files else None
                columns, folder = list(file.reading.kinds), self.job.folder
                lines += SourceCode(
                    "lookup", join.source, file.reading, file.name, columns, self.declared, folder, self.printed, path
                ).lines()
                lines.append(f"lookup <- lookup[complete.cases(lookup[{strings(done.by.values())}]), ]")
                rows = f"match({key_of(frame, list(done.by))}, {key_of('lookup', list(done.by.values()))})"
                lines.append(f"{frame}[{strings(added)}] <- lookup[{rows}, {strings(added)}]")
        return lines

    def _stacking(self) -> list[str]:
        if not (stacked := self.data.stacked):
            return []
        return [
            f"wide <- d[{strings(stacked.columns)}]",
            "d <- d[rep(seq_len(nrow(wide)), each = ncol(wide)), ]",
            f"{column('d', stacked.subjects)} <- factor(rep(seq_len(nrow(wide)), each = ncol(wide)))",
            f"{column('d', stacked.names)} <- factor(names(wide), names(wide))",
            f"{column('d', stacked.values)} <- do.call(c, unname(wide))[order(row(wide))]",
        ]

    def _check(self) -> list[str]:
        """Whatever the format, a column that R reads otherwise has another mean. Plain text needs no such guard."""
        reading = self.data.reading
        decided = reading.date_formats or reading.dressed or reading.skipped_lines or self.data.stacked
        if reading.format in ("text", "inline") and not (decided or self.reworked):
            return []
        known = [variable for variable in self.data.variables if isfinite(variable.mean)]
        lines, tests = [_CHECK], [f"nrow(d) == {self.data.rows_used}"]
        if known:
            lines.append(f"means <- {vector(f'{v.mean:.12g}' for v in known)}")
            found = f"colMeans(data.matrix(droplevels(d[{strings(v.name for v in known)}])), na.rm = TRUE)"
            tests.append(f"abs({found} - means) <= 1e-9 * (1 + abs(means))")
        return [*lines, call("stopifnot", *tests)]

    def new(self, predictors: Sequence[str]) -> list[str]:
        """The definition of `new`. Monitored rows were set aside as `d` was made."""
        lines = [] if self.job.spec.monitor else self._read_new(predictors)
        factors = [v.name for v in self.data.variables if v.name in predictors and v.kind == "factor"]
        return lines + [f"{column('new', f)} <- factor({column('new', f)}, levels({column('d', f)}))" for f in factors]

    def _read_new(self, predictors: Sequence[str]) -> list[str]:
        data, source, reading = self.job.spec.data, self.job.spec.predict, self.data.new_reading
        assert source and reading
        derive = [*source.derive.items(), *(step for step in data.derive.items() if step[0] not in source.derive)]
        own = {column_or_name(name, self.names): name for name in reading.names}
        joined = [name for join in self.data.reshaped.joins for name in join.columns if name not in own]
        conditions = self._conditions(source, [*own, *joined, *dict(derive)])
        by = self.by if self.by in own else None
        needed = [*predictors, *filter(None, [by]), *(name for node in conditions for name in names_in(node))]
        steps, inputs = _derivations([*derive, *source.derive.items()], [*own, *joined], needed, self.names)
        joined, inputs = [name for name in inputs if name in joined], [name for name in inputs if name in own]
        keys = (key for join in self.data.reshaped.joins if set(join.columns) & set(joined) for key in join.by)
        inputs = [name for name in dict.fromkeys((*inputs, *keys)) if name in own]
        source = source.model_copy(update={"missing": [*data.missing, *source.missing]})
        read = [own[name] for name in inputs]
        file = None if reading.format == "frame" else next(iter(source.paths), None)
        lines = SourceCode("new", source, reading, file, read, self.declared, self.job.folder, self.printed).lines()
        lines += [f"{column('new', name)} <- {column('new', own[name])}" for name in inputs if own[name] != name]
        lines += self._joining("new", joined) + self._own_group("new", by)
        for step in steps:
            lines += self._derived("new", [step], replays=step[0] not in source.derive)
        return lines + [f"new <- subset(new, {deparse(condition)})" for condition in conditions]

    def _derived(self, frame: str, steps: Sequence[tuple[str, Node]], *, replays: bool) -> list[str]:
        kinds = dict(self.data.reading.kinds)
        if self.data.stacked:
            kinds[self.data.stacked.names] = "factor"
        rewrite = Rewriter("every_row", kinds, replays)
        return [f"{column(frame, name)} <- {within(frame, rewrite(node, term=False))}" for name, node in steps]

    def _own_group(self, frame: str, by: str | None) -> list[str]:
        if by is None or self.job.group is None:
            return []
        return [f"{frame} <- {frame}[paste({column(frame, by)}) == {quote(self.job.group)}, ]"]

    def _conditions(self, source: Source, names: Sequence[str]) -> list[Node]:
        conditions = [parse_expression(source.filter, names)] if source.filter else []
        if window := source.window:
            day, last = quote(find_column(window.column, names), "`"), self.job.as_of
            first = last - timedelta(min(window.days, last.toordinal()) - 1)
            conditions.append(parse(f'{day} >= "{first}" & {day} < "{last + timedelta(1)}"'))  # dates may have times
        for text in source.exclude.values():  # a row stays unless it is known to meet the condition
            met = Call("%in%", (Call("(", (parse_expression(text, names),)), Constant("TRUE")))
            conditions.append(Call("!", (met,)))
        return conditions

    def _locale(self, expressions: list[Node]) -> list[str]:
        """Settings without which R's levels would depend on the machine."""
        used = set[str]().union(*map(functions_in, (*expressions, *(c.formula.node for c in self.candidates))))
        formats = "".join(self.data.reading.date_formats.values()).lower()
        lines = []
        if used & {"months", "weekdays", "format"} or "%b" in formats:
            lines.append('invisible(Sys.setlocale("LC_TIME", "C"))  # English months and days')
        levels = [v.levels for v in self.data.variables if v.kind in ("text", "factor")]
        if any(sorted(some) != sort_levels(some) for some in levels):
            lines.append('icuSetCollate(locale = "en_US")  # levels in dictionary order')
        return lines

    def _declare(self, variable: Variable) -> Iterator[str]:
        target, levels = column("d", variable.name), variable.levels
        declared = self.declared.get(variable.name)
        stored = self.data.reading.stored.get(variable.name) in ("factor", "labelled")
        ordered = "TRUE" if variable.ordered else "FALSE" if stored else None
        if variable.kind == "text" and variable.name == self.data.response:
            yield f"{target} <- factor({target})"
        elif variable.merged:
            yield f"{target} <- factor(tolower({target}), tolower({strings(levels)}), {strings(levels)})"
        elif variable.kind == "factor" and (stored or (declared and declared.levels)):
            yield f"{target} <- {call('factor', target, strings(levels), ordered=ordered)}"
        elif variable.kind == "factor" and declared and declared.reference is not None:
            yield f"{target} <- relevel(factor({target}), {quote(levels[0])})"
        elif variable.kind == "factor" and declared and declared.type:
            yield f"{target} <- factor({target})"


def _derivations(
    derive: Iterable[tuple[str, str]], read: Sequence[str], needed: Iterable[str], usual: Sequence[str] = ()
) -> tuple[list[tuple[str, Node]], list[str]]:
    """The derived columns that lead to those needed, in order, and the columns that must be read for them.

    New rows may lack some of the `usual` columns, and may bring a derived column ready made.
    """
    derive, wanted, steps = list(derive), set(needed), []
    for place, (name, text) in reversed(list(enumerate(derive))):
        if name in wanted:
            earlier = {*read, *dict(derive[:place])}
            node = parse_expression(text, [*dict.fromkeys((*usual, *read, *dict(derive[:place])))])
            if earlier.issuperset(names_in(node)):
                steps.append((name, node))
                wanted = (wanted - {name}) | set(names_in(node))
    return steps[::-1], [name for name in read if name in wanted]
