import pytest

from reportgen.formula.natural_order import inherent_order, natural_order


@pytest.mark.parametrize(
    "levels",
    [
        ["0-39g/day", "40-79", "80-119", "120+"],
        ["<25", "25-29", "30-35", ">35"],
        ["<1l", "1-1.5l", "1.5-2l", ">2l"],
        ["Under 18", "18 to 64", "65 and over", "Unknown"],
        ["None", "1 - 5", "6 - 10", "More than 10"],
        ["$500-$999", "$1,000-$9,999", "$10,000+"],
        ["<500", "500-999", "1k-5k", "10k+"],
        ["(-Inf,-5]", "(-5,100]", "(100,200]", "(200, Inf]"],
        ["-10", "-2", "0.5", "3", "20"],
        ["<3 months", "3-12 months", "1-2 years", "over 2 years"],
        ["36 hours", "2 days", "1 week", "6 months"],
        ["week 1", "week 2", "week 10"],
        ["2023-11", "2023-12", "2024-01"],
        ["Jan", "Feb", "Sept", "Dec"],
        ["Monday", "Thursday", "Friday", "Sunday"],
    ],
)
def test_names_give_the_order(levels):
    assert natural_order(sorted(levels)) == levels
    assert natural_order(levels[::-1]) == levels


@pytest.mark.parametrize("levels", [["trt2", "ctrl", "base"], ["B52", "A380", "C130"], ["May", "Bob"], ["b", "a"]])
def test_other_levels_stay_as_they_came(levels):
    assert inherent_order(levels) is None
    assert natural_order(levels) == levels
