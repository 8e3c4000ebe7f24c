"""The objects in R's files, as rdata parses them. The file is only data; nothing in it is run.

rdata's own converter drops the attributes that hold labels, so the values are taken from the parsed tree.
"""

from __future__ import annotations

import codecs
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from rdata.parser import DEFAULT_ALTREP_MAP, CharFlags, RObject, RObjectType, parse_data

from reportgen.arrays import Floats
from reportgen.data.readers.files import refuse_oversize
from reportgen.errors import InputError
from reportgen.table import number_text


@dataclass(frozen=True)
class RValue:
    node: Any
    encoding: str  # of the strings that name none

    @property
    def kind(self) -> str:
        return str(self.node.info.type.name)

    @cached_property
    def attributes(self) -> dict[str, RValue]:
        return self._pairs(self.node.attributes)

    def attribute(self, name: str) -> list[Any]:
        return self.attributes[name].values() if name in self.attributes else []

    def items(self) -> list[tuple[str, RValue]]:
        """The objects of a workspace, or the elements of a list, with their names."""
        if self.kind != "VEC":
            return list(self._pairs(self.node).items())
        names = self.attribute("names") or [None] * len(self.node.value)
        return [(name or "", replace(self, node=node)) for name, node in zip(names, self.node.value, strict=True)]

    def values(self) -> list[Any]:
        if self.kind == "STR":
            return list(map(self._string, self.node.value))
        return list(self.numbers().tolist()) if self.kind in ("INT", "REAL", "LGL") else []

    def numbers(self) -> Floats:
        return _numbers(self.node.value)

    def _pairs(self, link: Any) -> dict[str, RValue]:
        found = {}
        while link is not None and link.info.type.name == "LIST":
            symbol = link.tag.referenced_object or link.tag
            found[self._string(symbol.value) or ""] = replace(self, node=link.value[0])
            link = link.value[1]
        return found

    def _string(self, cell: Any) -> str | None:
        if cell.value is None:
            return None
        if cell.info.gp & CharFlags.LATIN1:
            return str(cell.value.decode("cp1252", "replace"))
        return str(cell.value.decode("utf-8" if cell.info.gp & CharFlags.UTF8 else self.encoding, "replace"))


def parse(content: bytes, encoding: str | None) -> RValue:
    compact = {b"compact_intseq": _sequence, b"compact_realseq": _sequence, b"deferred_string": _spelled}
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = parse_data(content, altrep_constructor_dict={**DEFAULT_ALTREP_MAP, **compact})
    except (NotImplementedError, ValueError) as error:
        if "RObjectType" not in str(error):
            raise
        raise InputError(
            "holds an object that cannot be read outside R, such as a fitted glm, a plot or raw bytes, or else is "
            "damaged. In R, save the data frame alone with saveRDS(x, file)."
        ) from None
    native = codecs.lookup(encoding or parsed.extra.encoding or "utf-8").name
    return RValue(parsed.object, "utf-8" if native == "ascii" else native)


def _numbers(values: Any) -> Floats:
    if isinstance(values, range):
        refuse_oversize(8 * len(values))
        return np.arange(values.start, values.stop, values.step, dtype=np.float64)
    floats = np.ma.filled(np.ma.asarray(values).astype(np.float64), np.nan)
    return np.where(np.isnan(floats), np.nan, floats)  # R's NA is a NaN that sets off numpy's warnings


def _sequence(state: RObject) -> tuple[Any, range]:
    """R stores 60:1 as its length, start and step. rdata's own expansion cuts a descending one short."""
    length, start, step = map(int, state.value)
    return replace(state.info, attributes=False), range(start, start + length * step, step)


def _spelled(state: RObject) -> tuple[Any, list[RObject]]:
    """R stores as.character(x) as the numbers x. rdata's own expansion does not know NA."""
    info = replace(state.info, type=RObjectType.CHAR, attributes=False, tag=False, gp=0)
    numbers = _numbers(state.value[0].value).tolist()
    cells = [RObject(info, None if np.isnan(x) else number_text(x).encode(), None) for x in numbers]
    return replace(info, type=RObjectType.STR), cells
