import pytest

from reportgen.report.numbers import Numbers

NUMBERS = Numbers()


@pytest.mark.parametrize(
    ("value", "number", "rough"),
    [
        (0.000123456, "0.000123", "0.000123"),
        (-4.567, "−4.57", "−4.57"),
        (9.996, "10.0", "10.0"),
        (12345.6, "12,346", "12,300"),
        (29586385.0, "29,586,385", "29.6 million"),
        (1.234e14, "1.23 × 10¹⁴", "123 trillion"),
        (1e-9, "1.00 × 10⁻⁹", "1.00 × 10⁻⁹"),
    ],
)
def test_digits_suit_the_number(value, number, rough):
    assert [text.replace("\u00a0", " ") for text in (NUMBERS.number(value), NUMBERS.rough(value))] == [number, rough]


def test_rounding_never_claims_more_than_is_true():
    assert NUMBERS.p(1e-30) == "p\u00a0<\u00a00.001"
    assert NUMBERS.p_value(0.0496) == "0.0496"
    assert NUMBERS.percent(0.9987) == "99.9%"
    assert NUMBERS.distinct([3.1412, 3.1419]) == ["3.141", "3.142"]
