"""From the words of a command line to the command that they name."""

import sys
from collections import Counter
from typing import Any

import typer
from typer.core import TyperGroup

from rlogreg.cli.exit_status import DONE, FAILED


class Commands(TyperGroup):
    """Refuses an option that is given twice, where Typer would keep the last in silence."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, words = super().resolve_command(ctx, args)
        if command is not None:
            context = command.context_class(command, ctx, name, **command.context_settings)
            *_, given = command.make_parser(context).parse_args(list(words))
            for option, times in Counter(given).items():
                if times > 1 and not (option.multiple or option.is_eager):
                    spellings = " or ".join([*option.opts, *option.secondary_opts])
                    context.fail(f"{spellings} is given {times} times; give it only once")
        return name, command, words


def dispatch(app: typer.Typer) -> int:
    """Returns the exit status. Typer's own runner would turn some failures into status 1."""
    commands = typer.main.get_command(app)
    try:
        with commands.make_context("rlogreg", sys.argv[1:]) as context:
            commands.invoke(context)
    except typer.Exit as end:
        return end.exit_code
    except Exception as error:
        # Typer's usage errors have no public class in common.
        if not (hasattr(error, "format_message") and hasattr(error, "show")):
            raise
        error.show()
        return FAILED
    return DONE
