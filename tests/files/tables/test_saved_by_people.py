"""Titles, missing headers, encodings, thousands marks, totals and bad cells."""

import json
import warnings

import pandas as pd
import pytest
from helpers import command

import rlogreg
from rlogreg import InputError, read_table
from rlogreg.errors import InputWarning

HEADER = "mass,age,kind\n"
ROWS = "2310.5,31,ewe\n845.25,47,ram\n1902,28,ewe\n990.75,52,ram\n"
CLEAN = HEADER + ROWS
GROUPED = CLEAN.replace("2310.5", '"2,310.50"').replace("1902", '"1,902"')
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

SAME_AS_CLEAN = {
    "title": "Spring weighing\n\n" + CLEAN,
    "title without a gap": "Spring weighing\n" + CLEAN,
    "title with a comma": "Weighing, spring\n" + CLEAN,
    "title as wide as the table": "Weighing, spring, north field\n\n" + CLEAN,
    "padded title": "Spring weighing,,\n,,\n" + CLEAN,
    "quoted title": '"Weighing; in\nspring",,\n' + CLEAN,
    "notes": "Farm,North\nSaved,2021-04-03\n\n" + CLEAN,
    "groups of columns": "Measured,,Seen\n" + CLEAN,
    "comments": "# mass, age, kind\n# more\n" + CLEAN + "# the end\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "title above spaces": "Spring weighing of all sheep\n" + CLEAN.replace(",", " "),
    "title above semicolons": "Weighing, spring\n" + EUROPEAN,
    "spaces before quotes": CLEAN.replace(",", ", ").replace("ewe", '"ewe"'),
    "thousands": GROUPED,
    "thousands, all quoted": '"mass","age","kind"\n' + GROUPED.removeprefix(HEADER),
    "points for thousands": EUROPEAN.replace("2310", "2.310").replace("1902", "1.902"),
    "spaces for thousands": EUROPEAN.replace("2310", "2\u202f310").replace("1902", "1 902"),
    "apostrophes for thousands": CLEAN.replace("2310", "2'310"),
    "another case": CLEAN.replace("kind", "KIND"),
}


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "data.csv").write_bytes(text.encode(encoding))
        return tmp_path / "data.csv"

    return save


def fit(capsys, path, *options):
    return command(capsys, "fit", path, "--target", "kind", "--json", *options)


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_the_clean_files_fit(capsys, saved, name):
    clean = fit(capsys, saved(CLEAN))
    assert clean.status == 0
    done = fit(capsys, saved(SAME_AS_CLEAN[name]))
    assert done.out.replace("KIND", "kind") == clean.out  # the target is saved as it is spelled
    assert ("Warning: Line" in done.err) == (name == "title as wide as the table")


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_r_reads_the_same_in_an_audit(r_side, saved, name):
    report = rlogreg.audit(saved(SAME_AS_CLEAN[name]), target="kind", Lambda=1)
    assert report.quantities["data"] == "identical"


@pytest.mark.parametrize(
    ("text", "options", "replayed"),
    [
        (ROWS, {"header": False, "target": "v3"}, "--no-header"),
        (CLEAN.replace("ewe", "brebis âgée"), {"encoding": "latin-1"}, "--encoding latin-1"),
        (CLEAN.replace("ewe", "雌"), {"encoding": "utf-16"}, "--encoding utf-16"),
        (CLEAN.replace("ewe", '"a \\"b\\" c"'), {"header": True}, "--header"),
        (CLEAN.replace(",", " ").replace("ewe", '"a\\1 \\"b\\"" # c'), {}, "--lambda 1"),
    ],
)
def test_an_audit_takes_and_repeats_the_options(r_side, saved, text, options, replayed):
    path = saved(text, options.get("encoding", "utf-8"))
    report = rlogreg.audit(path, **{"target": "kind", "Lambda": 1, **options})
    assert report.quantities["data"] == "identical"
    assert replayed in report["replay_command"]


def test_an_audit_of_one_table_among_several(r, capsys, tmp_path):
    r.eval(f"local({{ a <- mtcars; b <- iris; save(a, b, file = '{tmp_path}/w.RData') }})")
    report = rlogreg.audit(tmp_path / "w.RData", target="Species", Lambda=1, name="b")
    assert report.quantities["data"] == "identical"
    assert "--object b" in report["replay_command"]


def test_read_table_gives_grouped_numbers_as_numbers(saved):
    pd.testing.assert_frame_equal(read_table(saved(GROUPED)), read_table(saved(CLEAN)))


def test_the_decimal_mark_settles_thousands(saved):
    path = saved('a,b\n"1,500",x\n7,y\n')
    assert list(read_table(path)["a"]) == ["1,500", "7"]
    assert list(read_table(path, decimal=".")["a"]) == [1500, 7]


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        "1,2,3\n4,5,6\n7,8,9\n",
        "0,1\n1,0\n0,1\n",
        "1,2,rare\n3,4,b\n5,6,b\n",
        "?,31,7,ewe\n2,47,8,ram\n3,48,9,ram\n",
        "n/a,ewe\n2,ram\n3,ewe\n",
        "NA,ewe\n2,ram\n3,ewe\n",
        ",31,ewe\n2,47,ram\n",
        '"5.5","a"\n"6","b"\n',
        "TRUE,a\nFALSE,b\n",
        "#1 5 6\n#2 7 8\n",
        "1.5\n2.5\n",
    ],
)
def test_a_first_row_is_not_lost(saved, text):
    with pytest.warns(InputWarning, match="read as data.*header=True or header=False"):
        table = read_table(saved(text))
    assert len(table) == text.count("\n")
    assert list(table) == [f"V{j + 1}" for j in range(table.shape[1])]
    with warnings.catch_warnings(action="error"):
        assert read_table(saved(text), header=False).equals(table)


@pytest.mark.parametrize("names", ["2019,2020,kind", "0,1,2", "mass,2020,kind", '"7","3","kind"'])
@pytest.mark.filterwarnings("ignore::rlogreg.errors.InputWarning")
def test_names_that_are_numbers(saved, names):
    table = read_table(saved(f"{names}\n" + ROWS.replace("1902", "1902.5")))
    assert list(table) == names.replace('"', "").split(",")


@pytest.mark.filterwarnings("ignore::rlogreg.errors.InputWarning")
@pytest.mark.parametrize(
    "text",
    [
        "2019,2020,y\n" + "1500,2500,a\n2200,1800,b\n" * 2,
        "a,b\n1,x;y\n2,x;z\n",
        "a,b\n\nlow,x\n1,x\n3,z\n",
        "#,x\n1,2\n3,4\n",
    ],
)
def test_a_first_line_that_is_the_header_stays_so(saved, text):
    assert list(read_table(saved(text))) == text.split("\n")[0].split(",")


def test_a_header_can_be_insisted_on(saved):
    assert list(read_table(saved(ROWS), header=True)) == ["2310.5", "31", "ewe"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("first", ["#1", "#N/A", "# 1", "Title"])
def test_a_row_that_looks_like_a_comment_is_data(saved, first):
    assert list(read_table(saved(f"id,x\n{first},1\nb,2\n{first},3\n"))["x"]) == [1, 2, 3]


def test_a_skipped_line_that_holds_values_is_named(saved):
    with pytest.warns(InputWarning, match="Line 1 was skipped"):
        read_table(saved("Year,2021\n" + CLEAN))
    with pytest.warns(InputWarning, match="'# 5' was skipped"):
        read_table(saved("id x\na 1\n# 5\nb 2\n"))


def test_encodings(capsys, saved):
    path = saved(CLEAN.replace("ewe", "œuf"), "cp1252")
    assert json.loads(fit(capsys, path, "--encoding", "cp1252").out)["classes"] == ["œuf", "ram"]
    assert "--encoding klingon is not an encoding" in fit(capsys, path, "--encoding", "klingon").err
    assert "not ASCII text" in fit(capsys, path, "--encoding", "ascii").err


@pytest.mark.parametrize(
    ("text", "row"),
    [
        (CLEAN + "6048.5,158,Total\n", 5),
        (CLEAN + ",,\n6048.5,39.5,TOTAL:\n", 6),
        (CLEAN + "6048.5,158,Gesamt\n", 5),
        (CLEAN + "6048.5,158,\n", 5),
        (HEADER + "6048.5,158,Grand total\n" + ROWS, 1),
        (CLEAN + "6048.5,158,Subtotal\n" + ROWS + "6048.5,158,Subtotal\n", 5),
        (HEADER + "6048.5,158,All\n" + ROWS, 1),
        (HEADER + "1,2,a\n3,4,a\n4,6,a Total\n5,7,b\n5,7,b Total\n9,13,Grand Total\n", 3),
        (HEADER + "4,6,Total a\n1,2,a\n3,4,a\n7,9,Total b\n5,7,b\n2,2,b\n", 1),
        (HEADER + "1.1,2.3,a\n3.2,4.2,b\n5.3,9.1,a\n7.4,1.2,b\n17.1,16.9,Total\n", 5),
        ("id,x,kind\n7,0.5,1\n8,2,0\n9,4,1\nTotal,6.5,2\n", 4),
        (",x,kind\na,0.5,1\nb,2,0\nc,4,1\nSum,6.5,2\n", 4),
    ],
)
def test_totals_are_refused(saved, text, row):
    with pytest.raises(InputError, match=f"row {row} holds the totals"):
        read_table(saved(text))


@pytest.mark.parametrize(
    "last", ["1200,40,Total", "1200,40,knee (total)", "6048.5,158,ram", "6048.5,40,new"]
)
def test_what_only_resembles_totals_is_data(saved, last):
    assert len(read_table(saved(f"{CLEAN}{last}\n"))) == 5


def test_all_unusable_cells_are_reported_at_once(capsys, saved):
    text = HEADER + "1,2,a\nn/a,Inf,b\n,,\n,4,\nlow,NA,a\n" + "5,,b\n" * 6
    assert fit(capsys, saved(text)).err.splitlines()[1:-1] == [
        "  the target 'kind' is missing at row 4",
        "  column 'mass' is not numeric: row 2 holds 'n/a', row 5 holds 'low'",
        "  column 'mass' has a missing value at row 4",
        "  column 'age' has a missing value at row 5, row 6, row 7, row 8, row 9 and 2 more",
        "  column 'age' has an infinite value at row 2",
    ]


def test_labels_that_r_reads_as_one_number_are_not_merged_in_silence(capsys, saved):
    done = fit(capsys, saved('"x","kind"\n1,"1.1"\n2,"1.10"\n3,"2"\n'))
    assert "The labels '1.1', '1.10' are one class" in done.err


@pytest.mark.parametrize("delimiter", ",;\t ")
@pytest.mark.parametrize(
    "rows", ['3,",b\n5,",a', '",u,b\n",v,a', '3,u,"\n5,v,"', '3,",b\n6,w,b\n5,",a']
)
def test_ditto_marks_lose_no_row(saved, rows, delimiter):
    rows = f"1,foo,a\n{rows}\n4,z,b\n"
    with pytest.raises(InputError, match=r"row 2 takes in.*ditto"):
        read_table(saved(("x,d,kind\n" + rows).replace(",", delimiter)))
    with pytest.warns(InputWarning, match="row 2 takes in"):
        read_table(saved(('"x","d","kind"\n' + rows).replace(",", delimiter)))


@pytest.mark.filterwarnings("error")
def test_a_cell_may_have_several_lines(saved):
    notes = ["lame,\nleft foot", "one\nred, white, blue"]
    text = "x,note,kind\n" + "".join(f'1,"{note}",a\n' for note in notes)
    assert list(read_table(saved(text))["note"]) == notes
