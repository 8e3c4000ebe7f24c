"""Terms that give a model several columns."""

from __future__ import annotations

from collections.abc import Callable

from reportgen.formula.bases.polynomial import cbind, poly
from reportgen.formula.bases.smooth import smooth
from reportgen.formula.bases.splines import bs, ns
from reportgen.formula.learning import Basis

BASES: dict[str, Callable[..., Basis]] = {"poly": poly, "ns": ns, "bs": bs, "s": smooth, "cbind": cbind}
