"""--out replaces an earlier result, and nothing of another kind."""

import pytest
from helpers import command


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "d.csv").write_text("a,b,kind\n1,9,u\n2,7,v\n8,2,u\n9,1,v\n")
    words = {"fit": ["d.csv", "--target", "kind"], "predict": ["model.json", "d.csv"]}

    def with_out(name, out, *options):
        return command(capsys, name, *words[name], "--out", out, *options)

    with_out("fit", "model.json")
    return with_out


@pytest.mark.parametrize(
    ("name", "out", "writer"),
    [
        ("fit", "x.rds", "saveRDS(iris, f)"),
        ("fit", "x.rds", "saveRDS(as.matrix(mtcars), f)"),
        ("fit", "x.RDS", "saveRDS(mtcars$mpg, f)"),
        ("fit", "x.json", "writeLines('{\"a\": 1}', f)"),
        ("fit", "x.json", "writeLines('notes', f)"),
        ("predict", "x.rds", "saveRDS(iris, f)"),
        ("predict", "x.RData", "save(iris, file = f)"),
        ("predict", ".RData", "save(iris, file = f)"),
        (
            "predict",
            "x.csv",
            "saveRDS(iris, paste0(f, '.rds')); file.symlink(paste0(f, '.rds'), f)",
        ),
        ("predict", "x.json", "file.copy(file.path(dirname(f), 'model.json'), f)"),
    ],
)
def test_another_kind_of_file_is_kept(r, run, tmp_path, name, out, writer):
    r.assign("f", str(tmp_path / out))
    r.eval(writer)
    before = (tmp_path / out).read_bytes()
    done = run(name, out)
    assert (done.status, (tmp_path / out).read_bytes()) == (2, before)
    assert "will not" in done.err


@pytest.mark.parametrize(
    "words", ["fit m.json", "fit m.rds", "fit m.rds --positive u", "fit m.rds --scale", "predict p"]
)
def test_an_empty_file_or_an_earlier_result_is_replaced_in_silence(run, tmp_path, words):
    (tmp_path / words.split()[1]).touch()
    first, second = run(*words.split()), run(*words.split())
    assert (first.status, second.status) == (0, 0)
    assert first.err.endswith(second.err)  # only the first may have to compile
