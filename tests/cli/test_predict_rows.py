"""Each row of predict's output belongs to the same row of its input."""

import csv
import io

import pytest
from helpers import command

TRAINING = "a,b,kind\n1,9,u\n2,7,u\n8,2,v\n9,1,v\n"


@pytest.fixture
def predict(capsys, tmp_path):
    (tmp_path / "fit.csv").write_text(TRAINING)
    for model in ("m.json", "m.rds"):
        command(capsys, "fit", tmp_path / "fit.csv", "--target", "kind", "--out", tmp_path / model)

    def run(text, *options, model="m.json", data="new.csv"):
        if text:
            (tmp_path / data).write_text(text)
        done = command(capsys, "predict", tmp_path / model, tmp_path / data, *options)
        return done.err if done.status else list(csv.reader(io.StringIO(done.out)))

    return run


def test_empty_rows_stay_where_r_has_them(r, predict, tmp_path):
    rows = predict('a,b\n,\n1,9\n\n,\n  \n9,1\n"",""\n \n1,8\n')[1:]
    is_missing = r.eval(f"is.na(read.csv('{tmp_path}/new.csv')$a)")
    assert [row == ["", "", ""] for row in rows] == list(is_missing)
    assert [row[0] for row in rows if row[0]] == ["u", "v", "u"]


def test_padding_below_the_table_gives_no_rows(predict):
    assert predict("a,b\n1,9\n,\n,\n") == predict("a,b\n1,9\n")


def test_kept_cells_are_as_written_and_safe(predict):
    text = 'id,a,b,label,u\n007,1.50,9,=1+1,NA\n,,,,\n1e3,9,1,"x,""y",-5\n'
    rows = predict(text, "--keep", "ID", "a", "label,u")
    assert rows[0] == ["id", "a", "label.1", "u.1", "label", "u", "v"]
    assert [row[:5] for row in rows[1:]] == [
        ["007", "1.50", "'=1+1", "NA", "u"],
        [""] * 5,
        ["1e3", "9", 'x,"y', "-5", "v"],
    ]


def test_a_kept_number_with_a_decimal_comma_is_no_formula(predict):
    assert predict("id;a;b\n-2,5;1;9\n", "--keep", "id")[1][0] == "-2,5"


@pytest.mark.parametrize(
    ("text", "names"),
    [(",a,b\n01,1,9\n1.10,9,1\n", ["01", "1.10"]), ("a,b\n1,9\n9,1\n", ["1", "2"])],
)
def test_row_names_can_be_kept(predict, text, names):
    assert [row[0] for row in predict(text, "--keep", "row.names")] == ["row.names", *names]


@pytest.mark.parametrize(
    "options",
    [
        "--keep id site --features a b",
        "--features a b --keep id site",
        "--drop id site --keep id site",
        "--keep=id site",
    ],
)
def test_lists_of_several_words_side_by_side(predict, options):
    rows = predict("id,a,site,b\n7,9,x,1\n", *options.split(), model="m.rds")
    assert [row[:3] for row in rows] == [["id", "site", "label"], ["7", "x", "v"]]


def test_features_in_another_case(predict):
    assert predict("B,A\n9,1\n") == predict("a,b\n1,9\n")


def test_one_column_does_not_serve_as_two_features(capsys, predict, tmp_path):
    (tmp_path / "fit.csv").write_text(TRAINING.replace("b", "A"))
    command(capsys, "fit", tmp_path / "fit.csv", "--target", "kind", "--out", tmp_path / "m.json")
    assert "needs both 'a' and 'A'" in predict("a,b\n1,9\n")


def test_object_chooses_a_model_or_a_table(r, predict, tmp_path):
    r.eval(f"""local({{
        one <- two <- readRDS('{tmp_path}/m.rds')
        d <- data.frame(a = 9, b = 1, id = 1234567890123456); e <- data.frame(a = 1, b = 9)
        save(one, two, d, file = '{tmp_path}/models.RData')
        save(one, d, e, file = '{tmp_path}/tables.RData')
    }})""")
    assert predict("a,b\n9,1\n", "--object", "two", model="models.RData")[1][0] == "v"
    both = {"model": "models.RData", "data": "models.RData"}
    rows = predict("", "--object", "two", "--keep", "id", **both)
    assert rows[1][:2] == ["1234567890123456", "v"]
    assert predict("", "--object", "e", model="tables.RData", data="tables.RData")[1][0] == "u"


def test_a_list_column_matters_only_if_it_is_used(r, capsys, predict, tmp_path):
    r.eval(f"""d <- read.csv('{tmp_path}/fit.csv'); d$z <- list(1, "a", NULL, 4:5)
        saveRDS(d, '{tmp_path}/d.rds')""")
    assert [row[0] for row in predict("", data="d.rds")] == ["label", *"uuvv"]
    fit = "fit", tmp_path / "d.rds", "--target"
    assert command(capsys, *fit, "kind", "--drop", "z").status == 0
    assert "column 'z' is not numeric" in command(capsys, *fit, "kind").err
    assert "an R list is no label" in command(capsys, *fit, "z", "--drop", "kind").err
