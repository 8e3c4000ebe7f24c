"""What is done to a whole table before `derive`: join, then stack or aggregate, then lag and diff."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from reportgen.data.column_types import ColumnType
from reportgen.data.joining import Joiner
from reportgen.data.readers.files import fingerprint_of
from reportgen.data.stacking import Stacker
from reportgen.spec.job import Job

if TYPE_CHECKING:
    from reportgen.data.sources import Sources


class ReshapingSteps:
    def __init__(self, job: Job, names: Sequence[str]) -> None:
        data, self.names = job.spec.data, list(names)
        self.joiners = []
        for join in data.join:
            self.joiners.append(Joiner(job, join, self.names))
            self.names += self.joiners[-1].made
        self.stacker = Stacker.of(data.stack, self.names) if data.stack else None
        self.names += self.stacker.made if self.stacker else ()
        self.before_aggregate = tuple(self.names)
        self.aggregator, self.laggers = None, []
        if data.aggregate:
            from reportgen.data.aggregating import Aggregator  # these two import pandas

            self.aggregator = Aggregator(job.spec, data.aggregate, self.before_aggregate)
            self.names = list(self.aggregator.made)
        for kind, keys in (("lag", data.lag), ("diff", data.diff)):
            if keys:
                from reportgen.data.lags import Lagger

                self.laggers.append(Lagger(job.spec, kind, keys, self.names))
                self.names += self.laggers[-1].made

    def types(self, planned: Mapping[str, ColumnType]) -> list[Mapping[str, ColumnType]]:
        """How to type the file's columns, and then what is wanted of each join."""
        for lagger in reversed(self.laggers):
            planned = lagger.input_types(planned)
        planned = self.aggregator.input_types(planned) if self.aggregator else planned
        stages = [self.stacker.wide_types(planned) if self.stacker else planned]
        for joiner in reversed(self.joiners):
            stages.insert(0, joiner.input_types(stages[0]))
        return stages

    def apply(self, sources: Sources) -> Sources:
        table, spare, done, lookups = sources.table, sources.spare, sources.reshaped, []
        for joiner, types in zip(self.joiners, self.types(sources.plan.column_types)[1:], strict=True):
            table, joined, file = joiner.apply(table, types)
            done = replace(done, joins=(*done.joins, joined))
            lookups.append(file)
        if stacker := self.stacker:
            sources, table = replace(sources, stacked=stacker.summary(table)), stacker.stack(table)
            subjects = [] if stacker.keys.subjects in sources.plan.modelled else stacker.made[:1]
            spare = stacker.rows(spare).assign(table.select(subjects).columns)
        if self.aggregator:
            table, aggregated = self.aggregator.apply(table)
            done, spare = replace(done, aggregated=aggregated), table.select([])
        for lagger in self.laggers:
            table, lagged = lagger.apply(table)
            done = replace(done, lags=(*done.lags, lagged))
        return replace(
            sources,
            table=table,
            spare=spare,
            reshaped=replace(done, names=tuple(self.names), unaggregated=self.before_aggregate),
            reading=replace(sources.reading, lookups=tuple(lookups)),
            sha256=fingerprint_of([sources.sha256, *(file.sha256 for file in lookups)]),
        )
