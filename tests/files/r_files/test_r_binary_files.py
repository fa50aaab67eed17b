"""Tables and fits in the files that live R writes with saveRDS and save."""

import gzip
import os
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from helpers import assert_same_bits, command, python

import rlogreg
from rlogreg import read_table
from rlogreg.errors import InputError
from rlogreg.files.r_files import choosing
from rlogreg.files.tables.opening import open_table
from rlogreg.files.tables.options import TableOptions

PLAIN = {"x": [0.5, 2.0, 3.0, 7.0], "y": ["u", "v", "u", "v"]}


@pytest.fixture
def written(r, tmp_path):
    """Runs R code that writes the file `f`, and has a small table `d` at hand."""

    def write(code, name="t.RData"):
        r.assign("f", str(tmp_path / name))
        r.eval(
            'local({ d <- data.frame(x = c(0.5, 2, 3, 7), y = c("u", "v", "u", "v"))\n'
            f"{code}\n NULL }})"
        )
        return tmp_path / name

    return write


@pytest.fixture
def with_z(written):
    return lambda z: written(f"d$z <- {z}; saveRDS(d, f)", "t.rds")


@pytest.mark.parametrize(
    ("name", "code"),
    [
        (".RData", "save(d, file = f)"),
        ("T.RDS", "saveRDS(d, f)"),
        ("t.Rda", "save(d, file = f, ascii = TRUE, version = 2)"),
        ("t.rds.gz", "saveRDS(d, f)"),
        ("saved.rds", "save(d, file = f)"),
        ("single.RData", "saveRDS(d, f)"),
        ("little.rds", "writeBin(serialize(d, NULL, xdr = FALSE), f)"),
        ("padded.rds", 'saveRDS(d, f); cat("stray", file = f, append = TRUE)'),
    ],
)
def test_names_and_forms_of_file(written, name, code):
    assert read_table(written(code, name)).to_dict("list") == PLAIN


@pytest.mark.parametrize(
    "options", ["scipen = 0", "scipen = 10", "scipen = -5", 'OutDec = ","'], ids=str
)
def test_numbers_saved_as_text_to_be(r, written, options):
    path = written(f"""
        before <- options({options}); d$z <- as.character(c(1e5, 0.25, 0, NA))
        options(before); saveRDS(d, f, compress = FALSE)""")
    assert b"deferred_string" in path.read_bytes()
    z = read_table(path)["z"]
    assert z[:3].tolist() == r.eval("readRDS(f)$z[1:3]").tolist()
    assert z.isna().tolist() == [False, False, False, True]


def test_levels_keep_their_order_and_bytes_that_are_no_text(with_z):
    z = read_table(with_z(r'factor(c("\xe4", "\xf6", "b", NA), c("unused", "\xf6", "\xe4", "b"))'))
    assert z["z"].cat.categories.tolist() == ["unused", "<f6>", "<e4>", "b"]
    assert z["z"].cat.codes.tolist() == [2, 1, 3, -1]


def test_unmarked_text_is_in_the_encoding_of_the_r_that_wrote_it(r, written):
    path = written(r'd$y[1] <- "\xe4\x80"; saveRDS(d, f, compress = FALSE)')
    path.write_bytes(path.read_bytes().replace(b"\x05UTF-8", b"\x06CP1252"))
    assert read_table(path)["y"][0] == r.eval("readRDS(f)$y[1]") == "ä€"


def test_a_time_stays_in_its_zone(with_z):
    z = read_table(with_z('as.POSIXct("2021-07-04 09:00", tz = "America/New_York")'))["z"]
    assert z[0].isoformat() == "2021-07-04T09:00:00-04:00"


def test_a_time_without_a_zone_is_local(r, with_z):
    path = with_z(".POSIXct(1.6e9)")
    show = f"import rlogreg; print(rlogreg.read_table({str(path)!r}).z[0].strftime('%F %R'))"
    done = python("-c", show, env={**os.environ, "TZ": "Europe/Berlin"})
    assert done.stdout.strip() == r.eval('format(readRDS(f)$z[1], "%F %R", tz = "Europe/Berlin")')


def test_dates_past_the_calendar_spare_the_others(with_z):
    z = read_table(with_z('as.Date("9999-12-31") + c(0, NA, Inf, 90000 * 365.2425)'))["z"]
    assert z[0] == pd.Timestamp("9999-12-31")
    assert z[1] is pd.NaT
    assert z[2].value == np.inf
    assert str(z[3].value).startswith("99999-12")


def test_tables_without_rows_or_columns(written, capsys):
    assert read_table(written("saveRDS(d[, 0], f)")).shape == (4, 0)
    assert read_table(written("saveRDS(data.frame(), f)")).shape == (0, 0)
    path = written("saveRDS(d[0, ], f)")
    assert read_table(path).to_dict("list") == {"x": [], "y": []}
    done = command(capsys, "fit", path, "--target", "y")
    assert (done.status, "no rows" in done.err) == (2, True)


@pytest.mark.parametrize(
    "value",
    [
        "matrix(c(1:5, NA), 2)",
        'matrix(letters[1:4], 2, dimnames = list(c("01", "02"), c("", "b")))',
        "matrix(c(TRUE, NA), 1)",
        "as.matrix(mtcars)",
        "Titanic",
        "table(kind = d$y, d$x > 1)",
        "table(d$y)",
        'structure(1:56, dim = c(28L, 2L), class = "table")',
    ],
)
def test_matrices_and_counts_are_as_as_data_frame_makes_them(r, written, value):
    ours = read_table(written(f"saveRDS({value}, f)"))
    pd.testing.assert_frame_equal(ours, r.eval("as.data.frame(readRDS(f))"))


@pytest.mark.parametrize(
    "z", ["scale(1:4)", "poly(1:4, 2)", "I(matrix(1:8, 4))", "cbind(a = 1:4, 0)", "matrix(0, 4, 0)"]
)
def test_a_matrix_column_is_as_as_matrix_makes_it(r, with_z, z):
    ours = read_table(with_z(z)).drop(columns="y").astype(float)
    theirs = r.eval("as.matrix(readRDS(f)[-2])")
    assert list(ours.columns) == list(theirs.columns)
    assert_same_bits(ours.to_numpy(), theirs.to_numpy())


def test_a_matrix_column_takes_no_other_columns_name(written):
    path = written("d$m <- matrix(1:8, 4); d$m.1 <- 0; saveRDS(d, f)")
    assert list(read_table(path).columns) == ["x", "y", "m.1.1", "m.2", "m.1"]


ODD_COLUMNS = {
    "list(1, 2, 3, 4:5)": "list",
    "I(list(1, 2, 1, 2))": "list",
    "c(1i, 2, 1i, 2)": "complex number",
    "as.raw(c(0, 1, 0, 1))": "raw byte",
    'as.difftime(c(0, 1, 0, 1), units = "days")': "difftime in days",
    "as.POSIXlt(.POSIXct(1:4))": "POSIXlt time",
    "data.frame(a = 1:4, b = 4:1)": "data frame",
    "array(1:16, c(4, 2, 2))": "array",
    ".Date(c(Inf, 0, 0, 1))": "date outside",
    'setClass("Span", contains = "numeric", where = environment())(c(0, 1, 0, 1))': "S4 object",
}


@pytest.mark.parametrize("z", ODD_COLUMNS)
def test_an_odd_column_matters_only_if_it_is_used(with_z, capsys, z):
    path = with_z(z)
    table = read_table(path)
    assert table[["x", "y"]].to_dict("list") == PLAIN
    assert table["z"].dtype == object
    assert command(capsys, "fit", path, "--target", "y", "--drop", "z").status == 0
    for use in (["--target", "y"], ["--target", "z", "--drop", "y"]):
        done = command(capsys, "fit", path, *use)
        assert done.status == 2
        assert "'z'" in done.err
        assert f"R {ODD_COLUMNS[z]}" in " ".join(done.err.split())
    for X, y in (["z", "y"], ["x", "z"]):
        with pytest.raises(InputError, match=f"R {ODD_COLUMNS[z]}"):
            rlogreg.OneVsAllFunction(table[[X]], table[y], 1, verbose=False)


def test_an_odd_cell_holds_its_content_and_prints_briefly(with_z):
    z = read_table(with_z('list(1.5, "a", iris, sum)'))["z"]
    assert list(map(repr, z)) == ["<R list: 1.5>", "<R list: a>", "<R list>", "<R list>"]
    assert z[2].value.shape == (150, 5)


CLUTTER = """
    model <- glm(vs ~ mpg, binomial, mtcars)
    compiled <- compiler::cmpfun(function(x, ...) for (i in x) g(function(y = 2) y[[i]] + 1i))
    marked <- compiler::compile(structure(quote(f(x)), note = 1))
    library_code <- list(lm, optim, sum, `if`, asNamespace("stats"), baseenv(), emptyenv())
    loop <- new.env(); loop$self <- loop; delayedAssign("later", stop(), assign.env = loop)
    makeActiveBinding("now", function() 1, loop)
    dots <- (function(...) environment())(1, b = 2)
    s4 <- setClass("Point", representation(x = "numeric"), where = environment())(x = 1)
    tally <- setRefClass("Tally", fields = list(n = "numeric"), where = environment())$new(n = 1)
    pointer <- new("externalptr")
    deep <- Reduce(function(a, b) call("+", a, b), 1:3000)
    nested <- Reduce(function(a, b) list(a), 1:3000)
    others <- list(expression(a, 1), pairlist(a = 1), as.raw(1:3), 1i, quote(a), NULL)
    nothing <- NULL
"""


@pytest.mark.parametrize("how", ["version = 3", "version = 2", "ascii = TRUE"])
def test_a_workspace_gives_its_table_whatever_else_it_holds(written, how):
    path = written(f"{CLUTTER}; save(list = c(setdiff(ls(), 'd'), 'd'), file = f, {how})")
    assert read_table(path).to_dict("list") == PLAIN


def test_a_promise_gives_its_table_once_it_is_forced(written):
    path = written("""
        delayedAssign("waiting", iris); delayedAssign("forced", d); forced
        save(waiting, forced, file = f, eval.promises = FALSE)""")
    assert read_table(path).to_dict("list") == PLAIN


def test_other_objects_are_not_expanded(written):
    path = written("""
        long <- 1:2e8; spelt <- as.character(1:2e8); zeros <- numeric(4e6)
        save(long, spelt, zeros, d, file = f)""")
    read_table(path)  # imports are not counted
    tracemalloc.start()
    try:
        assert read_table(path).to_dict("list") == PLAIN
        assert tracemalloc.get_traced_memory()[1] < 8e6
    finally:
        tracemalloc.stop()


def test_a_table_that_was_passed_over_is_read_again(r, written, monkeypatch):
    monkeypatch.setattr(choosing, "_ON_SPECULATION", 0)
    path = written("large <- quakes; save(large, file = f)")
    assert_same_bits(read_table(path), r.eval("quakes"))


@pytest.mark.parametrize(
    "value",
    [
        'structure(rep(list(1:2e9), 500), class = "data.frame", row.names = c(NA, -2e9L))',
        "{ d$z <- list(1, 2, 3, 1:1e15); d }",
        "matrix(0, 0, 2e9)",
    ],
)
def test_a_table_past_memory_is_refused(written, value):
    with pytest.raises(InputError, match=r"needs [\d,.]+ GiB"):
        read_table(written(f"saveRDS({value}, f)"))


def test_the_image_of_a_session_gives_its_fit_and_its_table(r, tmp_path):
    r.assign("f", str(tmp_path / ".RData"))
    r.eval("""
        image <- list2env(Filter(is.function, as.list(globalenv())))
        image$flowers <- iris; image$X <- as.matrix(iris[1:4]); image$counts <- table(iris[4:5])
        image$fit <- OneVsAllFunction(image$X, iris$Species, 1)
        save(list = ls(image), envir = image, file = f)""")
    assert_same_bits(read_table(tmp_path / ".RData"), r.eval("iris"))
    assert_same_bits(rlogreg.load(tmp_path / ".RData").Theta, r.eval("image$fit$Theta"))


def test_a_name_chooses_among_tables(written):
    path = written("flowers <- iris; m <- diag(2); n <- 1; save(d, flowers, m, n, file = f)")
    assert read_table(path, name="d").to_dict("list") == PLAIN
    assert read_table(path, name="m").shape == (2, 2)
    for name, message in {
        None: "more than one data frame or matrix: 'd', 'flowers', 'm'; .* name=\"d\"",
        "flower": "nothing called 'flower'; name= can be 'd', 'flowers', 'm'",
        "n": "'n' is no data frame or matrix, but an object of type double",
    }.items():
        with pytest.raises(InputError, match=message):
            read_table(path, name=name)
    with pytest.raises(InputError, match="one object without a name"):
        read_table(written("saveRDS(d, f)"), name="d")


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("a <- diag(2); z <- table(1:2, 1:2); save(a, d, z, file = f)", None),
        ("a <- iris; save(a, d, file = f)", "d"),
        ("saveRDS(d, f)", None),
    ],
)
def test_the_audits_r_takes_the_same_columns(r_side, written, code, name):
    columns = "d$odd <- data.frame(a = 1:4, b = 0); d$m <- cbind(1:4, 5:8); d <- d[4:1]"
    table = open_table(written(f"{columns}; {code}", "both.rds"), TableOptions(name=name))
    X, y, *_ = r_side.read(table, ["m.2", "x"], "y")
    assert X.T.tolist() == [[5, 6, 7, 8], PLAIN["x"]]
    assert y.tolist() == PLAIN["y"]


def test_a_name_chooses_among_fits(r, written, tmp_path):
    path = written("""
        loose <- OneVsAllFunction(cbind(d$x), d$y, 1)
        tight <<- OneVsAllFunction(cbind(d$x), d$y, 9)
        save(loose, tight, d, file = f)""")
    fit = rlogreg.load(path, name="tight")
    assert_same_bits(fit.Theta, r.eval("tight$Theta"))
    with pytest.raises(InputError, match=r"more than one .*: 'loose', 'tight'"):
        rlogreg.load(path)
    fit.save(tmp_path / "m.json")
    with pytest.raises(InputError, match=r"applies only to an \.RData"):
        rlogreg.load(tmp_path / "m.json", name="tight")


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("saveRDS(lm(x ~ y, d), f)", "no data frame or matrix, but an object of class 'lm'"),
        ("saveRDS(pairlist(d = d), f)", "but an object of type pairlist"),
        ('saveRDS(`attr<-`(d, "row.names", 1:9), f)', "9 rows, but a column of 4 values"),
        ("a <- 1; save(a, file = f)", "its objects are 'a'"),
        ("suppressWarnings(save(list = character(), file = f))", "it has no objects"),
        ("suppressWarnings(save(d, file = f, version = 1))", "format of R before 1.4"),
        ("write.csv(d, f)", "if it is text"),
        ("file.create(f)", "it is empty"),
    ],
)
def test_a_refusal_gives_the_true_cause(written, code, cause):
    with pytest.raises(InputError, match=cause):
        read_table(written(code))


@pytest.mark.parametrize("compress", ["FALSE", "'gzip'", "'bzip2'", "'xz'"])
def test_a_cut_file_is_called_damaged_only_if_r_fails_too(r, written, compress):
    path = written(f"saveRDS(d, f, compress = {compress})")
    content, verdicts = path.read_bytes(), set()
    for length in range(len(content)):
        path.write_bytes(content[:length])
        with pytest.raises(InputError) as refusal:
            read_table(path)
        if "damaged" in str(refusal.value):
            verdicts.add(r.eval("class(try(suppressWarnings(readRDS(f)), silent = TRUE))"))
    assert verdicts == {"try-error"}


def test_a_changed_value_is_caught_by_the_checksum(written):
    path = written("saveRDS(d, f)")
    original = path.read_bytes()
    changed = gzip.decompress(original).replace(b"\x01u", b"\x01w")
    path.write_bytes(gzip.compress(changed)[:-8] + original[-8:])
    with pytest.raises(InputError, match="changed since they were saved"):
        read_table(path)
