import csv
import io
import random

import numpy as np
import pytest

import rlogreg
from rlogreg.files.tables.text import text_table
from rlogreg.rlang.cutting import is_tidy


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_cells_survive_wherever_a_block_ends(tmp_path, monkeypatch, line_end):
    draw = random.Random(1).choices
    rows = [[i, "x" + "".join(draw('é€,"a ', k=i % 9)) + "\nz" * (i % 7 == 0)] for i in range(900)]
    text = io.StringIO()
    csv.writer(text, lineterminator=line_end, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [["n", "word"], *rows]
    )
    (path := tmp_path / "t.csv").write_bytes(text.getvalue().removesuffix(line_end).encode())
    for size in range(1000, 1030):
        monkeypatch.setattr(text_table, "_BLOCK_BYTES", size)
        assert rlogreg.read_table(path).to_numpy().tolist() == rows


def test_a_ragged_row_is_counted_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(text_table, "_BLOCK_BYTES", 200)
    (path := tmp_path / "t.csv").write_text("a,b\n" + "1,2\n\n,\n# a note\n" * 300 + "1,2,3\n")
    with pytest.raises(rlogreg.InputError, match="row 601 has 3 fields where 2 are expected"):
        rlogreg.read_table(path)


@pytest.mark.parametrize("hint", ["§", '"', "\r"])
def test_a_hint_that_names_no_delimiter_is_refused(tmp_path, hint):
    (path := tmp_path / "t.csv").write_bytes(f"sep={hint}\na{hint}b\n1{hint}2\n".encode())
    with pytest.raises(rlogreg.InputError, match="cannot be a delimiter"):
        rlogreg.read_table(path)


@pytest.mark.parametrize(
    ("text", "delimiter", "escapes", "expected"),
    [
        ('"a""b",, #c\r\n\r\n"",1,', ",", False, True),
        ('"a\\"b" c#\n"" 1', " ", True, True),
        ('"a\\"b",c', ",", False, False),
        ('"a""b" c', " ", True, False),
        ('"a\\" b', " ", True, False),
        ('a"b,c', ",", False, False),
        ('"a" ,b', ",", False, False),
        *((text, " ", True, False) for text in ["a  b", " a", "a ", "a \nb", "a\tb", "a #b"]),
    ],
)
def test_what_is_tidy(text, delimiter, escapes, expected):
    assert is_tidy(np.frombuffer(text.encode(), np.uint8), ord(delimiter), escapes) == expected


@pytest.mark.parametrize(
    "text",
    [
        '  "n"\t"word"\n  1   "a  b"  \n# a note\n22\t \t"c\n# \\"d\\""\n',
        '"n" , "word"\n1,  "a  b" \n# a note\n 22 ,"c\n# ""d"""\n',
    ],
)
def test_padding_and_comments_go_only_outside_quotes(tmp_path, text):
    for last, given in ('c\n# "d"', text), ('c# "d"', text.replace("c\n", "c")):
        (path := tmp_path / "t.txt").write_text(given)
        table = rlogreg.read_table(path)
        assert table.to_dict("list") == {"n": [1, 22], "word": ["a  b", last]}
