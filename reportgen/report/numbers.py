"""Numbers as a reader should see them: digits that suit the number, and never a false zero."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

from reportgen.document.text import superscript
from reportgen.results.common import Estimate

MISSING = "—"
_SMALLEST_PLAIN, _LARGEST_PLAIN = -4, 9  # powers of ten


@dataclass(frozen=True)
class Numbers:
    digits: int = 3

    def number(self, value: float | None, digits: int | None = None) -> str:
        """Significant digits, but a whole part is never rounded away: 0.00123, 4.57, 12,346, 1.23 × 10¹²."""
        if value is None or math.isnan(value):
            return MISSING
        if math.isinf(value):
            return "∞" if value > 0 else "−∞"
        if value == 0:
            return "0"
        digits = digits or self.digits
        mantissa, _, power = f"{value:.{digits - 1}e}".partition("e")
        if _SMALLEST_PLAIN <= int(power) < _LARGEST_PLAIN:
            return self.fixed(value, digits - 1 - int(power))
        return f"{mantissa.replace('-', '−')}\u00a0×\u00a010{superscript(int(power))}"

    def rough(self, value: float, digits: int | None = None) -> str:
        """For sentences, where large numbers are rounded too: 12,300 and 29.6 million."""
        digits = digits or self.digits
        rounded = float(f"{value:.{digits}g}")
        for size, word in ((1e12, "trillion"), (1e9, "billion"), (1e6, "million")):
            if size <= abs(rounded) < 1000 * size:
                return f"{self.number(rounded / size, digits)}\u00a0{word}"
        return self.number(rounded, digits)

    def exact(self, value: float) -> str:
        """A step, a setting or a value from the data, without padding zeros: 1,000 and 0.5."""
        if not math.isfinite(value) or value == 0:
            return self.number(value)
        return self.number(value, len(f"{abs(value):.6e}".partition("e")[0].replace(".", "").rstrip("0")))

    def distinct(self, values: Iterable[float]) -> list[str]:
        """Numbers to be compared, with as many digits as it takes to tell them apart."""
        values = list(values)
        different = len({f"{value:.7g}" for value in values if not math.isnan(value)})
        for digits in range(self.digits, max(self.digits, 7) + 1):
            texts = [self.number(value, digits) for value in values]
            if len(set(texts) - {MISSING}) >= different:
                break
        return texts

    def interval(self, estimate: Estimate) -> str:
        return f"{self.rough(estimate.low)} to {self.rough(estimate.high)}"

    def percent(self, share: float, digits: int = 2) -> str:
        """A share as a percentage that shows as 0% or 100% only when it is."""
        if math.isnan(share):
            return MISSING
        while digits < 6 and share != 1 and float(f"{share:.{digits}g}") == 1 and share < 1:
            digits += 1
        return self.number(100 * share, digits) + "%"

    @staticmethod
    def count(value: float) -> str:
        return Numbers.fixed(value, 0)

    @staticmethod
    def fixed(value: float, decimals: int) -> str:
        return f"{value:z,.{max(decimals, 0)}f}".replace("-", "−")

    def p_value(self, value: float) -> str:
        """For a table: 0.23, 0.0041, < 0.001."""
        if value < 0.001:
            return "<\u00a00.001"
        if value > 0.99:
            return ">\u00a00.99"
        # Rounding must not carry a value onto the usual threshold.
        return self.number(value, 3 if f"{value:.2g}" == "0.05" else 2)

    def p(self, value: float) -> str:
        """For a sentence: p = 0.23, p < 0.001."""
        text = self.p_value(value)
        return f"p\u00a0{text}" if text[0] in "<>" else f"p\u00a0=\u00a0{text}"
