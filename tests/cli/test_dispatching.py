import click
import pytest
from helpers import command

from rlogreg.cli import app as application
from rlogreg.cli.dispatching import Commands

SINGLE_OPTIONS = [
    (name, option.opts[0], option.is_flag)
    for name, each in application.app.commands.items()
    for option in each.params
    if option.param_type_name == "option" and not option.multiple
]


@pytest.mark.parametrize(("name", "flag", "stands_alone"), SINGLE_OPTIONS)
def test_no_option_but_a_list_may_be_given_twice(capsys, monkeypatch, name, flag, stands_alone):
    monkeypatch.setattr(f"rlogreg.cli.commands.{name}.run", None)  # it must not get that far
    words = [flag, flag] if stands_alone else [f"{flag}=1", flag, "2"]
    done = command(capsys, name, *words)
    assert (done.status, done.out) == (2, "")
    assert flag in done.err
    assert "is given 2 times" in done.err


@pytest.fixture
def new_command(monkeypatch):
    app = Commands()
    monkeypatch.setattr(application, "app", app)

    @app.command()
    @click.option("--header/--no-header", default=True)
    @click.option("--name")
    @click.option("--keep", multiple=True)
    def new(header, name, keep):
        print(header, name, list(keep))


def test_a_flag_and_its_opposite_are_one_option(capsys, new_command):
    done = command(capsys, "new", "--header", "--no-header")
    assert done.status == 2
    assert "--header or --no-header is given 2 times" in done.err


def test_lists_repeat_and_a_value_may_look_like_its_option(capsys, new_command):
    done = command(capsys, "new", "--keep", "a", "--keep", "b", "--name", "--name")
    assert done == (0, "True --name ['a', 'b']\n", "")
