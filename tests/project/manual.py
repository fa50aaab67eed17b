"""Reads the examples on a page of the manual."""

import re
from dataclasses import dataclass


@dataclass
class Example:
    language: str
    code: str
    text: str = ""
    stderr: str = ""

    @property
    def shows_rs_rounding(self):
        return self.language == "r" or re.search(r"rlogreg.(audit|doctor)", self.code)


def examples_in(page):
    found = []
    for kind, body in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text()):
        if kind == "toml":
            continue
        if kind not in ("text", "stderr", "console"):  # the console blocks install things
            found.append(Example(kind, body))
        elif kind != "console" and found:  # text before any example is a diagram
            assert not getattr(found[-1], kind), f"{page.name}: no example prints {body}"
            setattr(found[-1], kind, body)
    return found
