"""A file with one name has no delimiter to tell its decimal mark by."""

import warnings

import pytest

import rlogreg


@pytest.fixture
def path(tmp_path):
    return tmp_path / "one.csv"


def column(path, **options):
    with warnings.catch_warnings(action="error"):
        return rlogreg.read_table(path, **options)["x"].tolist()


@pytest.mark.parametrize("ending", ["", "2"])
@pytest.mark.parametrize("values", ["c(1.031, 2.228)", "c(1.5, 2.5)", "c(950, 12.125)"])
def test_what_r_writes_is_read_as_r_reads_it(r, path, values, ending):
    r.assign("path", str(path))
    r.eval(f"write.csv{ending}(data.frame(x = {values}), path, row.names = FALSE)")
    assert column(path) == r.eval(f"read.csv{ending}(path)$x").tolist()


def test_quoted_thousands_are_no_fractions(path):
    path.write_text('x\n"1,831"\n"2,228"\n')
    assert column(path) == ["1,831", "2,228"]
    assert column(path, decimal=".") == [1831, 2228]


def test_bare_row_names_are_not_joined_to_their_values_in_silence(r, path):
    r.assign("path", str(path))
    r.eval("d <- data.frame(x = c(1835, 2242, 7))")
    write = 'write.table(d[{}, , drop = FALSE], path, sep = ",", quote = FALSE)'
    r.eval(write.format("1:2"))
    with pytest.raises(rlogreg.InputError, match="decimal comma, or a row's name"):
        column(path)
    assert column(path, decimal=",") == [1.1835, 2.2242]
    r.eval(write.format("c(3, 1)"))
    with pytest.raises(rlogreg.InputWarning, match="decimal comma, or a row's name"):
        column(path)
    assert column(path, decimal=".") == r.eval("read.csv(path)$x").tolist()


def test_words_in_single_quotes_are_not_split_in_silence(path):
    path.write_text("y x\n'u v' 1\n'w x' 2\n")
    with pytest.raises(rlogreg.InputError, match="line 2 has words in single quotes"):
        column(path)
    path.write_text("y x\n\"'u v'\" 1\no'clock 2\n")
    assert column(path) == [1, 2]
