"""Numbers as a reader should see them: digits that suit the number, and no false zero unless places are set."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from reportgen.document.text import superscript
from reportgen.results.common import Estimate

MISSING = "—"
_SMALLEST_PLAIN, _LARGEST_PLAIN = -7, 15  # powers of ten


@dataclass(frozen=True)
class Numbers:
    digits: int = 3
    decimals: int | None = None  # in place of significant digits
    apa: bool = False
    percent_decimals: int | None = None  # only the spec's own: APA's two places are not for percentages

    @property
    def asked(self) -> bool:
        """Whether the spec sets the places. APA's two give way where they would show nothing of a number."""
        return self.percent_decimals is not None

    def number(self, value: float | None, digits: int | None = None) -> str:
        """Significant digits, but a whole part is never rounded away: 0.00123, 4.57, 12,346, 1.23 × 10¹⁸."""
        if value is None or math.isnan(value):
            return MISSING
        if math.isinf(value):
            return "∞" if value > 0 else "−∞"
        plain = digits is None and abs(value) < 10.0**_LARGEST_PLAIN
        if self.decimals is not None and plain and (self.asked or round(value, self.decimals)):
            return self.fixed(value, self.decimals)
        if value == 0:
            return "0"
        digits = digits or self.digits
        if _is_extreme(value):
            return _scientific(value, digits)
        return self.fixed(value, digits - 1 - int(f"{value:.{digits - 1}e}".partition("e")[2]))

    def column(self, values: Iterable[float]) -> list[str]:
        """A table's column has one notation: where one number needs a power of ten, all have one."""
        values = list(values)
        if not any(_is_extreme(one) and (abs(one) > 1 or not self.asked) for one in values):
            return list(map(self.number, values))
        return [_scientific(one, self.digits) if one and math.isfinite(one) else self.number(one) for one in values]

    def within(self, value: float, margin: float) -> str:
        """With further digits where its margin of error would otherwise be lost in the rounding."""
        return self.number(value, self.digits_within(value, margin))

    def digits_within(self, value: float, margin: float) -> int | None:
        needed = math.ceil(math.log10(20 * abs(value) / margin)) if 0 < margin < abs(value) < math.inf else 0
        return min(needed, self.digits + 3) if needed > self.digits and not self.asked else None

    def rough(self, value: float, digits: int | None = None) -> str:
        """For sentences: the digits that a table gives, but 29.6 million. Given `digits`, it rounds to those."""
        rounded = float(f"{value:.{digits or self.digits}g}")
        for size, word in ((1e12, "trillion"), (1e9, "billion"), (1e6, "million")):
            if size <= abs(rounded) < 1000 * size and self.decimals is None:
                return f"{self.number(rounded / size, digits)}\u00a0{word}"
        return self.number(rounded if digits else value, digits)

    def bounded(self, value: float) -> str:
        """A statistic that cannot exceed 1, such as r or R². Only 1 shows as 1, and APA style drops the zero."""
        text = self.number(value)
        if math.isfinite(value) and abs(float(text.replace("−", "-").replace(",", "").split("\u00a0")[0])) == 1:
            text = self.distinct([value, math.copysign(1, value)])[0]
        return self._bare(text)

    def correlation(self, value: float) -> str:
        """To two places, as journals print them, unless the spec sets the places."""
        if math.isnan(value):
            return MISSING
        places = 2 if self.decimals is None else self.decimals
        return self.bounded(value) if abs(round(value, places)) == 1 else self._bare(self.fixed(value, places))

    def _bare(self, text: str) -> str:
        return re.sub(r"(?<![\d,])0\.", ".", text) if self.apa else text

    def df(self, *values: float) -> str:
        """Degrees of freedom: 58, Welch's 55.3, or an F's "2, 27". In a pair, one that is not finite is left out."""
        known = [value for value in values if math.isfinite(value) or not values[1:]]
        return ", ".join(self.exact(round(value, 2 if self.apa else 1)).replace(",", "") for value in known)

    def span(self, low: str, high: str) -> str:
        """The ends of an interval, as they follow "95% CI"."""
        if self.apa and any(re.search(r"\.\d\d$", end) for end in (low, high)):  # then both have two places
            low, high = (re.sub(r"^(−?0?\.00)[0-4]\d*$", r"\1", end) for end in (low, high))
        return f"[{low}, {high}]" if self.apa else f"{low} to {high}"

    def exact(self, value: float) -> str:
        """A step, a setting or a value from the data, without padding zeros: 1,000 and 0.5."""
        if not math.isfinite(value) or value == 0:
            return self.number(value, 1)
        return self.number(value, len(f"{abs(value):.6e}".partition("e")[0].replace(".", "").rstrip("0")))

    def distinct(self, values: Iterable[float]) -> list[str]:
        """Numbers to be compared, with as many digits as it takes to tell them apart."""
        values = list(values)
        different = len({f"{value:.7g}" for value in values if not math.isnan(value)})
        for digits in (None, *range(self.digits + 1, 8)):
            texts = [self.number(value, digits) for value in values]
            if len(set(texts) - {MISSING}) >= different:
                break
        return texts

    def interval(self, estimate: Estimate) -> str:
        return self.span(self.rough(estimate.low), self.rough(estimate.high))

    def percent(self, share: float, digits: int = 2) -> str:
        """A share as a percentage that shows as 0% or 100% only when it is."""
        if math.isnan(share):
            return MISSING
        places = self.percent_decimals
        rough_and_whole = digits < 3 and round(100 * share, 9) % 1 == 0  # a setting, such as the 5% level
        if places is not None and not rough_and_whole and round(100 * share, places) not in (0, 100):
            return self.fixed(100 * share, places) + "%"
        while digits < 6 and share < 1 and float(f"{share:.{digits}g}") == 1:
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
        if math.isnan(value):
            return MISSING
        places = self.decimals if self.decimals and self.decimals > 3 else 3
        if value < 10**-places:
            return self._bare(f"<\u00a0{10**-places:.{places}f}")
        if value > 0.99:
            return self._bare(">\u00a00.99")
        if self.decimals is not None and f"{value:.{places}f}".rstrip("0") != "0.05":
            return self._bare(self.fixed(value, places))
        # Rounding must not carry a value onto the usual threshold.
        return self._bare(self.number(value, 3 if f"{value:.2g}" == "0.05" else 2))

    def p(self, value: float) -> str:
        """For a sentence: p = 0.23, p < 0.001."""
        text = self.p_value(value)
        return f"p\u00a0{text}" if text[0] in "<>" else f"p\u00a0=\u00a0{text}"


def _is_extreme(value: float) -> bool:
    return 0 < abs(value) < 10.0**_SMALLEST_PLAIN or 10.0**_LARGEST_PLAIN <= abs(value) < math.inf


def _scientific(value: float, digits: int) -> str:
    mantissa, _, power = f"{value:.{digits - 1}e}".partition("e")
    return f"{mantissa.replace('-', '−')}\u00a0×\u00a010{superscript(int(power))}"
