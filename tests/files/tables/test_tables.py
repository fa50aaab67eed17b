"""read_table against R's reader and writers, and on files as people save them."""

import gzip
import json
import re

import numpy as np
import pytest
from helpers import assert_as_r_gives, assert_same_bits, command

from rlogreg import InputError, read_table

CLEAN = "a,b c,kind\n1.5,10,x\n-2.25,20,None\n3e-1,15,N/A\n4.125,35,x\n"
NUMBERS = [[1.5, 10], [-2.25, 20], [0.3, 15], [4.125, 35]]


def written(tmp_path, content, name="data.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / name


def by_line(change):
    return "".join(change(i, line) + "\n" for i, line in enumerate(CLEAN.splitlines()))


def test_a_million_numbers_have_rs_bits(r, random, tmp_path):
    count = 100_000
    x = random.normal(size=count) * 10.0 ** random.integers(-6, 9, count)
    wide = random.normal(size=count) * 10.0 ** random.integers(-240, 300, count)
    spellings = [
        (x, "{:.6f}"),
        (x, "{:.15g}"),
        (x, "{!r}"),
        (x, "{:+.3E}"),
        (x, " {:.0f} "),
        (x, "{:.25f}"),
    ]
    spellings += [(wide, "{:.17g}"), (wide, "{:.22e}"), (x, "{:014.2f}")]
    columns = [list(map(form.format, values.tolist())) for values, form in spellings]
    columns.append([value.hex() for value in x.tolist()])
    columns[0][:10] = (
        "Inf",
        "-inf",
        "NaN",
        "1e400",
        "1e-400",
        ".5",
        "5.",
        "-0.0",
        "0x1A",
        "infinity",
    )
    lines = [",".join("abcdefghij"), *map(",".join, zip(*columns, strict=True))]
    path = written(tmp_path, "\n".join(lines))
    ours = read_table(path)
    assert_same_bits(ours, r.call("read.csv", str(path)))
    assert (
        ours["a"][10:] != list(map(float, columns[0][10:]))
    ).sum() > 2  # so float() would not do


WRITERS = {
    "a.csv": "write.csv(d, f)",
    "b.csv": "write.csv(d, f, row.names = FALSE, quote = FALSE)",
    "c.csv": "write.csv2(d, f)",
    "d.txt": "write.table(d, f)",
    "e.tsv": 'write.table(d, f, sep = "\\t", quote = FALSE)',
    "f.tsv": 'write.table(d, f, sep = "\\t", dec = ",", col.names = NA)',
    "g.csv.gz": "write.csv(d, gzfile(f))",
    "h.txt": "capture.output(print(d), file = f)",
    "i.rds": "saveRDS(d, f)",
    "j.RData": "local({ other <- 1; save(other, d, sq, file = f) })",
    "k.rds": 'saveRDS(d, f, compress = "xz", version = 2)',
}


@pytest.mark.parametrize("name", WRITERS)
def test_what_r_writes(r, tmp_path, name):
    r.assign("f", str(tmp_path / name))
    r.eval(
        "sq <- function(x) x; d <- cbind(iris, n = 1:150, big = iris[[1]] > 6)[c(150:100, 1:9), ]\n"
        + WRITERS[name]
    )
    ours = read_table(tmp_path / name)
    assert_same_bits(ours, r.eval("d"))
    assert ours.index.tolist() == [*range(150, 99, -1), *range(1, 10)] or name == "b.csv"


@pytest.mark.parametrize("writer", ["write.csv", "write.csv2", "write.table"])
def test_awkward_text_that_r_writes(r, tmp_path, writer):
    r.assign("f", str(tmp_path / "t"))
    r.assign(
        "kinds",
        ['say "hi" now', "a,b;c", "é 雪", "two\nlines", " pad ", "null", "it's", "#1", None],
    )
    r.eval(f"d <- data.frame(x = 1:9 / 4, kinds, row.names = letters[1:9]); {writer}(d, f)")
    assert_same_bits(read_table(tmp_path / "t"), r.eval("d"))


def test_a_matrix_in_an_rds(r, tmp_path):
    r.call("saveRDS", np.arange(6.0).reshape(2, 3), str(tmp_path / "m.rds"))
    assert read_table(tmp_path / "m.rds").to_dict("list") == {
        "V1": [0, 3],
        "V2": [1, 4],
        "V3": [2, 5],
    }


VARIANTS = {
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "all quoted": by_line(lambda i, line: '"' + line.replace(",", '","') + '"'),
    "spaced": CLEAN.replace(",", ", "),
    "empty rows": "\n,,\n" + CLEAN.replace("x\n", "x\n\n,,\n  \n"),
    "empty columns": by_line(lambda i, line: f",{line},,"),
    "trailing delimiter": by_line(lambda i, line: line + "," * bool(i)),
    "pandas index": by_line(lambda i, line: f"{i - 1 if i else ''},{line}"),
    "readr's row names": by_line(lambda i, line: f"{i or '...1'},{line}"),
    "short header": by_line(lambda i, line: f"r{i},{line}" if i else line),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_variants_give_the_clean_result(tmp_path, name):
    table = read_table(written(tmp_path, VARIANTS[name]))
    assert list(table) == ["a", "b c", "kind"]
    assert table.iloc[:, :2].to_numpy().tolist() == NUMBERS
    assert list(table["kind"]) == ["x", "None", "N/A", "x"]


def test_a_column_that_turns_to_text_late_keeps_every_cell(tmp_path):
    table = read_table(written(tmp_path, "a,b\n" + "007,1.5\n" * 300_000 + "x,2\n"))
    assert table["a"].value_counts().to_dict() == {"007": 300_000, "x": 1}
    assert table["b"].sum() == 450_002


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("20,", "20,7,"), "row 2 has 4 fields where 3 are expected"),
        (CLEAN.replace("1.5,10,", "1.5,"), "row 1 has 2 fields where 3"),
        (CLEAN.replace("a,b c,", ""), "no column 'kind'"),
        (CLEAN.replace("kind", "kind,d,e"), "line 1 has 5 fields, but the rows below have 3"),
        (CLEAN.replace("b c", ""), "column 2 has values but no name"),
        (CLEAN.replace(",20,", ",NA,"), "'b c' has a missing value at row 2.*--drop"),
        (CLEAN.replace(",20,", ",,"), "'b c' has a missing value at row 2"),
        (CLEAN.replace(",20,", ",Inf,"), "'b c' has an infinite value at row 2"),
        (CLEAN.replace(",15,", ",high,"), "'b c' is not numeric: row 3 holds 'high'.*--drop"),
        (CLEAN.replace(",15,", ",\uff11\uff15,"), "'b c' is not numeric: row 3"),
        ('a,kind\n7,x\n"1,500",y\n', "row 2 holds '1,500'.*--decimal ','"),
        ("a;kind\n1.234;x\n12.500;y\n", "row 1 holds '1.234'.*--decimal '.'"),
        (CLEAN.replace("None", ""), "target 'kind' is missing at row 2"),
        (CLEAN.replace("None", "NA"), "target 'kind' is missing at row 2"),
        (CLEAN.replace("None", "x "), "differ only in spaces"),
        (CLEAN.replace("None", "e\u0301").replace("x", "é"), "how accents are stored"),
        (CLEAN.replace("None", '"None'), "quote on line 3 is not closed"),
        (CLEAN.replace("None", '"').replace("N/A", '"'), "row 2 takes in the line '3e-1,15,'"),
        (CLEAN.replace("kind", "kinds"), "no column 'kind'.*Did you mean 'kinds'"),
        (CLEAN.replace("b c,kind", "KIND,Kind"), "Did you mean 'KIND' or 'Kind'"),
        (CLEAN.replace("b c", "a"), "more than one column is called 'a'"),
        (by_line(lambda i, line: f"{i or 'X'},{line}"), "'X' numbers the rows.*--drop X"),
        ("a,kind\n" + "".join(f"{i},{i / 7}\n" for i in range(30)), "'kind' looks continuous"),
        ("1.5,2,0\n3,4,1\n", "--header or --no-header.*Its columns are 'V1'"),
        ("a,kind\n", "no rows"),
        ("a,kind", "no rows"),
        ("", "empty"),
        (CLEAN.encode("utf-16"), "not UTF-8.*--encoding"),
        (CLEAN.replace("x", "é").encode("cp1252"), "not UTF-8.*--encoding"),
    ],
)
def test_bad_files_name_the_cause(capsys, tmp_path, content, message):
    done = command(capsys, "fit", written(tmp_path, content), "--target", "kind")
    assert (done.status, done.out) == (2, "")
    assert re.search(message, done.err, re.DOTALL), done.err


@pytest.mark.parametrize(
    ("name", "content"),
    [("x.csv.gz", gzip.compress(CLEAN.encode())[:30]), ("x.rds", b"junk"), ("x.xlsx", b"PK")],
)
def test_damaged_files(tmp_path, name, content):
    with pytest.raises(InputError, match=f"cannot read .*{name}"):
        read_table(written(tmp_path, content, name))


@pytest.mark.parametrize("label", ["X", "x.", "\uff58"])
def test_labels_that_look_alike_are_fitted_as_by_r_but_not_in_silence(capsys, tmp_path, label):
    path = written(tmp_path, CLEAN.replace("None", label))
    done = command(capsys, "fit", path, "--target", "kind", "--json")
    assert json.loads(done.out)["classes"] == ["x", label, "N/A"]
    assert "are two classes" in done.err


def test_the_decimal_mark_can_be_given(tmp_path):
    assert read_table(written(tmp_path, 'a,b\n"1,500",x\n'), decimal=",")["a"][0] == 1.5


def test_fit_equals_read_csv_and_the_script(r, r_side, capsys, tmp_path):
    r.assign("f", str(tmp_path / "d.csv"))
    theirs = r.eval("""
        set.seed(3)
        d <- data.frame(matrix(round(rnorm(9000) * 3, 6), 3000), wet = runif(3000) < 0.4)
        write.csv(cbind(d, y = d$X1 + rlogis(3000) > 0), f)
        d <- read.csv(f, row.names = 1)
        OneVsAllFunction(as.matrix(d[1:4]), d$y, 2)$Theta
    """)
    ours = json.loads(
        command(capsys, "fit", tmp_path / "d.csv", "--target", "y", "--lambda", 2, "--json").out
    )
    assert ours["features"] == ["X1", "X2", "X3", "wet"]
    assert_as_r_gives(r_side, np.array(ours["theta"]), theirs)
