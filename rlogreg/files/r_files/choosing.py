"""The one object that is wanted from an `.rds` file or a workspace."""

from __future__ import annotations

import io
from collections.abc import Callable, Sequence
from pathlib import Path

from rlogreg.errors import InputError, listing, option
from rlogreg.files.r_files import compression, expanding, formats
from rlogreg.files.r_files.grammar import Parser
from rlogreg.files.r_files.strings import Decoder
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.rlang.values import RValue

Test = Callable[[RValue], bool]

# Only the end of an object tells what it is. So many bytes of a workspace are kept in case they
# are wanted; a wanted object that did not fit is read in a second pass.
_ON_SPECULATION = 2**28


def read_one(
    path: Path,
    name: str | None,
    tests: Sequence[Test],
    wanted: str,
    weak_test: Test | None = None,
    arithmetic: Arithmetic = REFERENCE,
) -> RValue:
    """The file's object, the named one, or the only one to pass the first test that any passes.

    The tests see an object's kind, class, names and dimensions. `wanted` describes what passes.
    The `weak_test` is too easy to pick an object by, so it counts only for a named or a lone one.
    """
    try:
        objects = _read(path, name)
        outlines = {key: expanding.outline(value) for key, value in objects.items()}
        if weak_test and (name is not None or len(objects) == 1):
            tests = [*tests, weak_test]
        chosen = _choose(outlines, name, tests, wanted, weak_test is not None)
        value = objects[chosen]
        del objects
        if not expanding.is_whole(value):
            value = _read(path, chosen)[chosen]
        value = expanding.expand(value, arithmetic)
    except MemoryError:
        raise InputError("what it holds does not fit in the memory that is free") from None
    if value.data is None:
        raise InputError(f"its {wanted} is a {value.kind}")
    return value


def unserialize(content: bytes) -> RValue:
    """The object in bytes that are not compressed. Raises EOFError or ValueError for others."""
    return expanding.expand(unserialize_plain(content))


def unserialize_plain(content: bytes, native: str | None = None) -> RValue:
    """Quicker, for a live R's format 2, which has no recipes and names no `native` encoding."""
    buffer_size = min(len(content) + 1, compression.CHUNK)
    form, _ = formats.read_header(io.BufferedReader(io.BytesIO(content), buffer_size))
    form.decoder = Decoder(native or form.decoder.native, keeps_bytes=True)
    form.may_compile = False
    return Parser(form).whole_object()


def _read(path: Path, name: str | None) -> dict[str | None, RValue]:
    """The objects by name. That of an `.rds` file has none."""
    try:
        with compression.opened(path) as stream:
            form, is_workspace = formats.read_header(stream)
            if not is_workspace:
                return {None: Parser(form).only_object()}
            return dict(Parser(form).workspace(name, _ON_SPECULATION if name is None else 0))
    except InputError:
        raise
    except EOFError:
        raise InputError("it is damaged: it ends too early; copy or save it again") from None
    except ValueError as error:
        raise InputError(f"it is damaged: it holds {error}") from None


def _choose(
    outlines: dict[str | None, RValue],
    name: str | None,
    tests: Sequence[Test],
    wanted: str,
    has_weak_test: bool,
) -> str | None:
    ranks = [[key for key, value in outlines.items() if test(value)] for test in tests]
    suitable = [key for key in outlines if any(key in rank for rank in ranks)]
    if None in outlines:
        if name is not None:
            raise InputError(
                f"saveRDS wrote it, so it holds one object without a name; "
                f"leave out {option('name', name)}"
            )
        if not suitable:
            raise InputError(f"it holds no {wanted}, but {_describe(outlines[None])}")
        return None
    if name in suitable:
        return name
    contents = f"its objects are {listing(outlines, 20)}" if outlines else "it has no objects"
    if name is not None:
        problem = (
            f"its {name!r} is no {wanted}, but {_describe(outlines[name])}"
            if name in outlines
            else f"it holds nothing called {name!r}"
        )
        choices = f"{option('name')} can be {listing(suitable, 20)}" if suitable else contents
        raise InputError(f"{problem}; {choices}")
    if not suitable:
        hint = f". To take one as it is, give {option('name')}" if len(outlines) > 1 else ""
        raise InputError(f"it holds no {wanted}; {contents}{hint * has_weak_test}")
    best = next(filter(None, ranks))
    if len(best) > 1:
        raise InputError(
            f"it holds more than one {wanted}: {listing(suitable, 20)}; "
            f"choose one, as with {option('name', best[0])}"
        )
    return best[0]


def _describe(value: RValue) -> str:
    classes = value.attribute("class")
    return f"an object of class {classes[0]!r}" if classes else f"an object of type {value.kind}"
