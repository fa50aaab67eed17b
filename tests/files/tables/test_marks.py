"""No number is read 1,000 times too large or too small in silence."""

import pytest
from helpers import assert_same_bits, command

from rlogreg import read_table
from rlogreg.errors import InputWarning

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def read(tmp_path):
    def first_column(text, **options):
        (tmp_path / "t").write_text(text)
        return list(read_table(tmp_path / "t", **options)["x"])

    return first_column


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x;visit\n5,125;12.03\n", [5.125]),
        ("x;v;w\n5,125;1.2;1.3\n2,375;2.1;1.4\n", [5.125, 2.375]),
        ("x\tv\n5.125\t1,2\n", [5.125]),
        ("x\ty\n1.100\t2\n950\t9\n", [1.1, 950]),
        ("x\ty\n1.125\t2\n950\t9\n", [1.125, 950]),
        ("x\ty\n3.750\t2\n3.825\t9\n", [3.75, 3.825]),
        ("x;y\n1,100;2,5\n950;9\n", [1.1, 950]),
        ("x,y\n1.100,2\n950,9\n", [1.1, 950]),
        ('"x";"y"\n1,100;2\n950;9\n', [1.1, 950]),
        ("x\ty\n" + "950\t9\n" * 300 + "1.100\t2\n", [950] * 300 + [1.1]),
        ("x;y\n3.750;2,5\n950;9\n", [3750, 950]),
        ('x,y\n"3,750",2.5\n950,9\n', [3750, 950]),
        ("x\tw\ty\n3,750\t1,200\t2.5\n950\t80\t9\n", [3750, 950]),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_doubt_is_told_and_the_option_settles_it(read, text, values):
    with pytest.warns(InputWarning, match="column '[xw]'.*factor of 1,000.*decimal="):
        assert read(text) == values
    by_point, by_comma = (read(text, decimal=mark) for mark in ".,")
    assert values in (by_point, by_comma)
    assert by_point != by_comma


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x;note\n5,125;12.03\n2,375;late\n1,125;none\n", [5.125, 2.375, 1.125]),
        ("x;v;w\n2,5;1.2;1.3\n", [2.5]),
        ("x;y\n1.125;2.5\n", [1.125]),
        ("x,y\n1.100,2\n3.200,9\n", [1.1, 3.2]),
        ("x\ty\n1.100\t0.250\n", [1.1]),
        ("x\ty\n1.902\t1\n2.310,5\t2\n", [1902, 2310.5]),
        ("x;w;v\n5.125;3.525;12,03\n", ["5.125"]),
    ],
)
def test_what_is_not_in_doubt(read, text, values):
    assert read(text) == values


@pytest.mark.parametrize(
    "writer",
    [
        "write.csv(d, f)",
        "write.csv2(d, f)",
        "write.csv2(d[-2], f, quote = FALSE)",
        "write.table(d, f)",
        "write.table(d, f, sep = '\\t')",
        "write.table(d[-2], f, sep = ';', dec = ',', quote = FALSE)",
    ],
)
def test_rs_row_names_and_text_do_not_count(r, tmp_path, writer):
    r.assign("f", str(tmp_path / "t"))
    r.eval(f"""d <- data.frame(x = c(1.125, 2.375), n = c(950, 1.125), v = c("a", "b"))
        d <- d[c(1, 1, 2, 2), ]; {writer}""")
    assert_same_bits(read_table(tmp_path / "t")["x"].to_numpy(), r.eval("d$x"))


def test_a_column_with_the_other_mark_is_refused_when_used(capsys, tmp_path):
    (tmp_path / "t").write_text("x;v;kind\n2,5;1.5;a\n3,5;2.5;b\n")
    done = command(capsys, "fit", tmp_path / "t", "--target", "kind")
    assert done.status == 2
    assert "'v' is not numeric" in done.err
    assert "--decimal '.'" in done.err
