"""Whatever R's three writers put in a text file reads as R reads it, or as it was written."""

import numpy as np
import pandas as pd
import pytest
from helpers import assert_same_bits

from rlogreg import read_table

pytestmark = pytest.mark.filterwarnings("ignore::rlogreg.errors.InputWarning")

WRITERS = [
    "write.csv(d, f)",
    "write.csv(d, f, row.names = FALSE)",
    "write.csv2(d, f)",
    'write.csv2(d, f, row.names = FALSE, eol = "\\r\\n")',
    "write.table(d, f)",
    "write.table(d, f, row.names = FALSE)",
    'write.table(d, f, sep = "\\t")',
    'write.table(d, f, sep = ",", col.names = NA)',
    'write.table(d, f, qmethod = "double")',
]
PIECES = [*"\"\\,;|\t\n #'=-aTé雪1", '\\"', '""', '", "', "NA", "007", "1.5", "1,5", "Total"]
MAKE_TABLE = """
hostile <- function(n) replicate(n, paste(sample(pieces, sample(4, 1), TRUE), collapse = ""))
column <- function(n) {
  x <- switch(sample(9, 1),
    rnorm(n) * 10^sample(-8:12, 1), round(runif(n) * 900, 3), sample(-5:5000, n), runif(n) < 0.5,
    hostile(n), hostile(n), factor(hostile(n)), as.Date("2020-01-01") + sample(999, n),
    as.POSIXct("2020-03-01 09:00", tz = "Asia/Tokyo") + sample(1e6, n)
  )
  replace(x, runif(n) < 0.1, NA)
}
make_table <- function(seed) {
  set.seed(seed)
  n <- sample(c(0:4, 12, 40), 1)
  d <- data.frame(c(list(seq_len(n) + 0.25), replicate(sample(0:4, 1), column(n), FALSE)))
  d <- d[sample(ncol(d))]
  names(d) <- make.unique(paste0("n", hostile(ncol(d)), "."))
  if (n && runif(1) < 0.5) rownames(d) <- make.unique(paste0(hostile(n), sample(c("", "r"), 1)))
  d
}
# What R's reader makes of each cell, once the cell has been cut out rightly.
as_read <- function(x, dec) {
  text <- as.character(x)
  if (is.numeric(x)) text <- sub(".", dec, text, fixed = TRUE)
  value <- type.convert(text, as.is = TRUE, dec = dec)
  if (is.character(value)) value else as.double(value)
}
"""


def as_list(values):
    return [None if pd.isna(value) else value for value in np.atleast_1d(np.array(values, object))]


@pytest.mark.parametrize("writer", WRITERS)
def test_any_table_that_r_writes(r, tmp_path, writer):
    r.assign("f", str(tmp_path / "t"))
    r.assign("pieces", PIECES)
    r.eval(MAKE_TABLE + "NULL")
    mark = "," if "csv2" in writer else "."
    for seed in range(60):
        r.eval(f"d <- make_table({seed}); {writer}")
        written = (seed, (tmp_path / "t").read_text())
        ours = read_table(tmp_path / "t")
        assert list(ours) == as_list(r.eval("names(d)")), written
        assert len(ours) == r.eval("nrow(d)"), written
        if len(ours) and "row.names" not in writer:
            assert list(map(str, ours.index)) == as_list(r.eval("rownames(d)")), written
        for j in range(ours.shape[1] if len(ours) else 0):
            theirs = r.eval(f"as_read(d[[{j + 1}]], '{mark}')")
            assert as_list(ours.iloc[:, j]) == as_list(theirs), written


@pytest.mark.parametrize(
    ("writer", "reader"), [("csv", "csv"), ("csv2", "csv2"), ("table", "table")]
)
def test_rs_own_reader_agrees(r, tmp_path, writer, reader):
    r.assign("f", str(tmp_path / "t"))
    r.assign("texts", ["p\\1", "p1", 'a "b" c', "C:\\tmp", "\\\\", "NA", "", "up\nx, y, z", "#"])
    r.eval(f"write.{writer}(data.frame(n = 1:9 / 8, texts, row.names = letters[1:9]), f)")
    assert_same_bits(read_table(tmp_path / "t"), r.eval(f"read.{reader}(f, row.names = 1)"))


@pytest.mark.parametrize("names", [["001", "002"], ["1.1", "1.10"], ["NA", "T"], ["1", "+1"]])
def test_row_names_are_text(r, tmp_path, names):
    r.assign("names", names)
    r.eval(f"write.csv(data.frame(x = 1:2, row.names = names), '{tmp_path}/t')")
    assert list(read_table(tmp_path / "t").index) == names


@pytest.mark.parametrize("suffix", ["csv", "CSV.GZ", "csv.xz"])
@pytest.mark.parametrize("connection", ["file", "gzfile", "bzfile", "xzfile"])
def test_any_compression_under_any_suffix(r, tmp_path, connection, suffix):
    r.eval(f"write.csv(iris, {connection}('{tmp_path}/t.{suffix}'))")
    assert_same_bits(read_table(tmp_path / f"t.{suffix}"), r.eval("iris"))


@pytest.mark.parametrize("options", ["quote = FALSE", "quote = TRUE", "sep = ',', quote = FALSE"])
def test_no_header(r, tmp_path, options):
    r.assign("f", str(tmp_path / "t"))
    r.eval(f"write.table(iris, f, row.names = FALSE, col.names = FALSE, {options})")
    assert_same_bits(read_table(tmp_path / "t"), r.eval("setNames(iris, paste0('V', 1:5))"))


@pytest.mark.parametrize(
    "text",
    [
        "# saved in 2021\nx y\n1.5 a\n2 b\n",
        "# one\n#two\nx y # names\n1.5 a # first\n# 3 words\n2 b #last\n",
    ],
)
def test_comments(r, tmp_path, text):
    (tmp_path / "t").write_text(text)
    theirs = r.eval(f"read.table('{tmp_path}/t', header = TRUE)")
    assert_same_bits(read_table(tmp_path / "t"), theirs)


def test_a_late_escaped_quote_is_found(r, tmp_path):
    r.eval(f"""write.table(data.frame(s = c(rep("a\\\\b", 5e4), 'x "y" z')), '{tmp_path}/t')""")
    assert read_table(tmp_path / "t")["s"].value_counts().to_dict() == {
        "a\\b": 50_000,
        'x "y" z': 1,
    }


def test_row_names_above_a_last_column_that_is_empty(r, tmp_path):
    r.eval(f"write.table(data.frame(x = 5:6, z = NA), '{tmp_path}/t', sep = '\\t', na = '')")
    assert list(read_table(tmp_path / "t")["x"]) == [5, 6]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("writer", WRITERS)
def test_rs_own_data_sets_draw_no_warning(r, tmp_path, writer):
    r.assign("f", str(tmp_path / "t"))
    for name in "MASS::bacteria", "MASS::eagles", "mtcars", "longley", "airquality":
        r.eval(f"d <- {name}; {writer}")
        assert read_table(tmp_path / "t").shape == tuple(r.eval("dim(d)"))
