"""Options that take several words, as in `--drop id name --keep id`."""

from __future__ import annotations

import itertools
from typing import Any

import click

from rlogreg.cli.parameters import Argument

_LISTS = ("--features", "--drop", "--keep", "--r-function")


class TakesColumns(click.Command):
    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        super().format_help_text(ctx, formatter)
        arguments = [param for param in self.params if isinstance(param, Argument)]
        with formatter.section("Arguments"):
            formatter.write_dl([(each.human_readable_name, each.description) for each in arguments])

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Words beyond the command's arguments continue the list that was named last."""
        options = [param for param in self.params if isinstance(param, click.Option)]
        take_values = {flag for option in options if not option.is_flag for flag in option.opts}
        arguments_left = len(self.params) - len(options)
        spelled_out, last_list, words = [], None, iter(args)
        for word in words:
            if word == "--":
                spelled_out += [word, *words]
            elif word.startswith("-") and word != "-":
                flag = word.partition("=")[0]
                last_list = flag if flag in _LISTS else last_list
                spelled_out += [word, *itertools.islice(words, word in take_values)]
            elif arguments_left and not (last_list == "--r-function" and "=" in word):
                arguments_left -= 1
                spelled_out.append(word)
            elif last_list:
                spelled_out += [last_list, word]
            else:
                ctx.fail(f"Unexpected argument: {word}")
        return super().parse_args(ctx, spelled_out)
