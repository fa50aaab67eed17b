"""From the words of a command line to the command that they name."""

import sys
from collections import Counter
from typing import Any

import click

from rlogreg.cli.exit_status import DONE, FAILED


class Commands(click.Group):
    """Refuses an option that is given twice, where Click would keep the last in silence."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # not sorted

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, words = super().resolve_command(ctx, args)
        if command is not None:
            context = command.context_class(command, ctx, name, **command.context_settings)
            *_, given = command.make_parser(context).parse_args(list(words))
            for option, times in Counter(given).items():
                if (
                    isinstance(option, click.Option)
                    and times > 1
                    and not (option.multiple or option.is_eager)
                ):
                    spellings = " or ".join([*option.opts, *option.secondary_opts])
                    context.fail(f"{spellings} is given {times} times; give it only once")
        return name, command, words


def dispatch(commands: click.Group) -> int:
    """Returns the exit status. Click's own runner would turn some failures into status 1."""
    try:
        with commands.make_context("rlogreg", sys.argv[1:]) as context:
            commands.invoke(context)
    except click.exceptions.Exit as end:
        return end.exit_code
    except click.ClickException as error:
        error.show()
        return FAILED
    return DONE
