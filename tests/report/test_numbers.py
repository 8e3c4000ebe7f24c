import pytest

from reportgen.report.numbers import Numbers

NUMBERS = Numbers()


@pytest.mark.parametrize(
    ("value", "number", "rough"),
    [
        (0.000123456, "0.000123", "0.000123"),
        (-4.567, "−4.57", "−4.57"),
        (9.996, "10.0", "10.0"),
        (12345.6, "12,346", "12,346"),
        (29586385.0, "29,586,385", "29.6 million"),
        (1.234e14, "123,400,000,000,000", "123 trillion"),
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


def test_a_column_has_one_notation():
    assert Numbers().column([6.95e10, 780_676_354]) == ["69,500,000,000", "780,676,354"]
    assert [cell.replace("\u00a0", " ") for cell in Numbers().column([2e-9, 0.5])] == ["2.00 × 10⁻⁹", "5.00 × 10⁻¹"]


def test_decimals_never_give_a_false_zero():
    texts = [Numbers(decimals=3).number(value) for value in (12.34567, 1399, 0.0004)]
    assert texts == ["12.346", "1,399.000", "0.000400"]


def test_apa_style_drops_the_zero_of_bounded_statistics():
    apa = Numbers(decimals=2, apa=True)
    texts = [apa.p_value(0.0234), apa.p_value(1e-5), apa.p_value(0.0498), apa.bounded(-0.456), apa.number(0.456)]
    assert [text.replace("\u00a0", " ") for text in texts] == [".023", "< .001", ".0498", "−.46", "0.46"]


def test_percentages_follow_the_specs_decimals(report_text):
    numbers = Numbers(decimals=1, percent_decimals=1)
    assert [numbers.percent(share) for share in (0.12345, 0.5, 0.99996, 0.0001)] == [
        "12.3%",
        "50%",
        "99.996%",
        "0.010%",
    ]
    columns = {"g": list("aab")}
    assert "66.667%" in report_text({"describe": ["g"], "report": {"decimals": 3}}, **columns)
    assert "66.7%" in report_text({"test": "g ~ 1", "report": {"style": "apa"}}, **columns)
