"""Separators and encodings."""

import pytest

from reportgen.errors import InputError
from reportgen.spec.decoding import decode


@pytest.mark.parametrize("name", ["data.tsv", "data.txt", "data.csv"])
def test_commas_inside_a_file_of_tabs(cells, name):
    text = "unit,item,geo\t2011 \t2012 \nIDX,TOT,AT\t8.5 \t18.5 \nIDX,TOT,BE\t16.6 \t22.4 \nIDX,TOT,CZ\t1 \t2 \n"
    assert cells(text, "X2012 ~ X2011", name=name) == {"2011": [8.5, 16.6, 1], "2012": [18.5, 22.4, 2]}


def test_commas_in_a_file_that_is_only_called_tsv(cells):
    assert cells("y,x\n1,2\n3,4\n", name="data.tsv") == {"y": [1, 3], "x": [2, 4]}


@pytest.mark.parametrize("mark", ";| ")
def test_a_plain_rectangle_is_trusted(cells, mark):
    tags = mark.join("abcdef")
    assert cells(f"y,g\n1,{tags}\n2,{tags}\n3,{tags}\n") == {"y": [1, 2, 3], "g": [tags] * 3}


@pytest.mark.parametrize("header", ["", "V1 V2 V3\n", "V1   V2\tV3\n"])
def test_spaces_with_a_tab(cells, header):
    text = header + '18.5   8.5\t"a b"\n22.4   16\t"c d"\n18.0   10\t"e f"\n'
    assert cells(text, "V1 ~ .", name="cars.data") == {
        "V1": [18.5, 22.4, 18],
        "V2": [8.5, 16, 10],
        "V3": ["a b", "c d", "e f"],
    }


def test_spaces_inside_a_file_of_tabs(cells):
    assert cells("first name\ty\nAnn Lee\t1\nBo Ek\t2\n", name="data.txt")["first name"] == ["Ann Lee", "Bo Ek"]


@pytest.mark.parametrize("rows", [10, 2000])
@pytest.mark.parametrize(
    ("levels", "encoding"),
    [
        *((levels, "cp1251") for levels in ("Север Юг", "да нет", "мужской женский", "Київ Львів")),
        *(
            (levels, "cp1252")
            for levels in ("Não Ação", "€ CHF", "café thé", "Þór Ísland", "£a £b", "a–b c", "Øst Vest")
        ),
        *((levels, "utf-8") for levels in ("€ CHF", "м ж", "À È", "Não Ação", "東京 大阪")),
        ("Север Юг", "utf-16"),
    ],
)
def test_encodings(dataset, levels, encoding, rows):
    text = "g,y\n" + "".join(f"{level},{n}.25\n" for n, level in enumerate(levels.split() * rows))
    used = dataset(text.encode(encoding))
    assert used.summary.reading.encoding == encoding
    assert set(used.table["g"].levels) == set(levels.split())


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("level", ["a", "é", "Юг"])
def test_utf16_without_a_mark(cells, refusal, encoding, level):
    content = f"y,g\r\n1,{level}\r\n2,b\r\n".encode(encoding)
    assert f"`encoding: {encoding}`" in refusal(content)
    assert cells(content, data={"encoding": encoding})["g"] == [level, "b"]


def test_an_encoding_that_a_spec_names_is_not_its_own():
    text = 'data:\n  encoding: cp1252\n  filter: money != "€"\n'
    assert decode(text.encode(), "spec.yaml") == text


def test_other_encodings_are_not_taken_for_cyrillic():
    with pytest.raises(InputError, match=r"notes\.md: is not text in UTF-8"):
        decode("東京、大阪。".encode("shift_jis"), "notes.md")


def test_utf_32_with_its_mark(cells):
    assert cells("y,x\n1,2\n3,5\n".encode("utf-32")) == {"y": [1, 3], "x": [2, 5]}


def test_quoted_line_breaks_in_a_file_that_is_parsed_in_blocks(dataset):
    rows = "".join(f'{n % 7},"{"ab"[n % 2] * 500}\n5,c"\n' for n in range(5_000))
    table = dataset("y,x\n" + rows, "y ~ x", data={"footer_rows": 0}).table
    assert (len(table), len(table["x"].levels)) == (5_000, 2)
