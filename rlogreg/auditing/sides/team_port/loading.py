"""Import a port's file, and tell which other files of the team's it brings in."""

from __future__ import annotations

import inspect
import numbers
import re
import sys
import types
from importlib.util import decode_source
from pathlib import Path

from rlogreg.auditing.sides.interfaces import Code
from rlogreg.auditing.sides.team_port import failures, functions

_MAIN_GUARD = re.compile(r"""^if\s*\(?__name__\s*==\s*["']__main__["']\)?\s*:""", re.MULTILINE)
_UNPACKING = """\
import pathlib, sys, tempfile

_modules = tempfile.TemporaryDirectory()
for _name, _source in {sources!r}.items():
    _path = pathlib.Path(_modules.name, _name)
    _path.parent.mkdir(parents=True, exist_ok=True)
    _path.write_bytes(_source)
sys.path.insert(0, _modules.name)

"""


class LoadedPort:
    def __init__(self, path: Path, renamed: dict[str, str]) -> None:
        self.path = path
        self._usual_paths, self._seen = set(sys.path), set(sys.modules)
        self._helpers: dict[str, Path] = {}
        sys.path.insert(0, str(path.parent))
        module = types.ModuleType(f"_{path.stem}" if path.stem in sys.modules else path.stem)
        module.__file__ = str(path)
        sys.modules[module.__name__] = module
        self._seen.add(module.__name__)
        try:
            self._source = decode_source(path.read_bytes())
            exec(compile(self._source, path, "exec", dont_inherit=True), vars(module))
        except BaseException as error:
            reason = failures.of_exception(error, path.parent)
            raise failures.Unloadable(f"importing it ends with {reason}") from None
        self.functions = functions.find(vars(module), renamed)
        homes = (
            getattr(inspect.unwrap(each.code), "__globals__", {})
            for each in self.functions.values()
        )
        self._namespaces = [vars(module), *homes]

    def set_m(self, rows: int) -> None:
        """The original's global, unless the port means something else by that name."""
        for namespace in self._namespaces:
            if isinstance(namespace.get("m"), numbers.Number | None):
                namespace["m"] = rows

    def has_new_helpers(self) -> bool:
        """A function may import one only when it is called."""
        known = len(self._helpers)
        added = [Path(entry).resolve() for entry in set(sys.path) - self._usual_paths]
        for name in sorted(sys.modules.keys() - self._seen):
            self._seen.add(name)
            file = inspect.getattr_static(sys.modules[name], "__file__", None)
            if not isinstance(file, str) or failures.is_library(path := Path(file).resolve()):
                continue
            depth = name.count(".") + (path.stem == "__init__")
            if depth < len(path.parents) and path.parents[depth] in (self.path.parent, *added):
                self._helpers[path.relative_to(path.parents[depth]).as_posix()] = path
        return len(self._helpers) > known

    def code(self) -> Code:
        self.has_new_helpers()
        return Code(
            self.path,
            {usual: each.name for usual, each in self.functions.items()},
            {usual: each.arguments for usual, each in self.functions.items()},
            tuple(self._helpers.values()),
            doubts=functions.doubts(self._source, self.functions),
            standalone=self._standalone(),
        )

    def _standalone(self) -> str:
        """It may stand anywhere in a program, and runs no more than an import would."""
        text = _MAIN_GUARD.sub("if False:  # the port's own main program", self._source)
        if "from __future__" in text:  # which must come first
            text = f"exec({text!r})\n"
        sources = {name: path.read_bytes() for name, path in self._helpers.items()}
        return (_UNPACKING.format(sources=sources) if sources else "") + text
