from matplotlib.font_manager import FontProperties, findfont, get_font

from reportgen.drawing.fallback_fonts import families_for


def test_an_installed_font_is_added_only_for_the_letters_that_need_it():
    assert families_for("Area", ["DejaVu Serif"]) == ["DejaVu Serif"]
    assert families_for("\U0010fffd", ["DejaVu Serif"]) == ["DejaVu Serif"]
    first, added = families_for("Area שטח", ["DejaVu Serif"])
    assert first == "DejaVu Serif"
    assert get_font(findfont(FontProperties(family=[added]))).get_char_index(ord("ש"))
