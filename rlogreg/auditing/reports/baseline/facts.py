"""What a report of any format records, item by item, under names that all formats share."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

from rlogreg.auditing.judging.verdicts import LAYERS
from rlogreg.auditing.reports.baseline.fields import Field
from rlogreg.auditing.sides.observation import QUANTITIES

SUBJECT, VERDICT, RESULTS, ERRORS, CONVERGENCE, VERSIONS, FILES, SETTINGS, CRITERIA = TOPICS = (
    "subject",
    "verdict",
    "results",
    "errors",
    "convergence",
    "versions",
    "files",
    "settings",
    "criteria",
)
UNRECORDED: Any = object()
"""Unlike None, which says that there was no such thing."""
GENERATED, OWN_DATA, BAD_INPUTS = "generated cases", "data file", "bad inputs"
_QUANTITIES_SINCE_FORMAT_2 = ("names", "refusals")
_PLAIN_CALL = re.compile(
    r'method = "BFGS", maxit = \d+, reltol = [\d.]+e-(0[5-9]|[1-9]\d), '
    "(gradient given|no gradient), start at zeros"
)


def _without_noise(field: Field) -> Any:
    """The optimum's last bits vary with the processor and the release."""
    gap = field.number()
    return gap if isinstance(gap, str) else round(gap, 10)


class Item(NamedTuple):
    topic: str
    of: str
    """A part of the audit or, for the subject, "script", "data", "cases" or "port"; or empty."""
    name: str


_Facts: TypeAlias = Iterator[tuple[Item, Any]]


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


class Facts:
    """An option that a release did not have counts as not used."""

    def __init__(self, report: Field) -> None:
        self._report = report
        self._is_format_1 = report.at("format_version").whole() == 1
        generated, data_sets = report.at("generated"), report.at("data_sets").each()
        has_data = report.at("data").value is not None
        report.at("data_sets").require(bool(data_sets) or not has_data, "a list of the data sets")
        self._own = data_sets.pop(0) if has_data else None
        self._public = {part.at("name").text(): part for part in data_sets}

        self.overall = dict(
            [*self._subject(), *self._verdicts(), *self._versions(), *self._method()]
        )
        self.parts: dict[str, dict[Item, Any]] = {}
        if generated.value is not None:
            stops = Item(CONVERGENCE, GENERATED, "endings"), generated.at("stops").counts()
            self.parts[GENERATED] = dict([*self._results(GENERATED, generated), stops])
        for name, part in {**({OWN_DATA: self._own} if self._own else {}), **self._public}.items():
            self.parts[name] = dict([*self._results(name, part), *self._fits(name, part)])
        if self._is_format_1:
            if generated.value is not None:  # they were tried, but not judged
                self.parts[BAD_INPUTS] = {Item(RESULTS, BAD_INPUTS, "verdict"): UNRECORDED}
        elif (refusals := report.at("refusals")).value is not None:
            self.parts[BAD_INPUTS] = dict(self._results(BAD_INPUTS, refusals))

    def _since_format_2(self, place: Field, name: str, take: Callable[[Field], Any]) -> Any:
        return UNRECORDED if self._is_format_1 else take(place.at(name))

    def _within(self, field: str, name: str, take: Callable[[Field], Any], *default: Any) -> Any:
        """None if the audit had no such thing as the field describes."""
        is_unknown = self._is_format_1 and field in ("port", "config", "recording")
        place = Field(None) if is_unknown else self._report.at(field)
        return place.unless_null(lambda found: take(found.at(name, *default)))

    def _of_source(self, field: str, name: str, take: Callable[[Field], Any]) -> Any:
        if self._is_format_1:
            return self._within(field, "name", lambda _: UNRECORDED)
        return self._within(field, name, take)

    def _subject(self) -> _Facts:
        within = self._within
        subjects = {
            "script": {
                "SHA-256": within("script", "sha256", Field.sha256),
                "sourced files": self._of_source("script", "helpers", _files),
                "functions": self._of_source("script", "functions", _names),
            },
            "saved result": {"SHA-256": within("saved_result", "sha256", Field.sha256)},
            "data": {
                "SHA-256": within("data", "sha256", Field.sha256),
                "target": within("data", "target", Field.text),
                "features": within("data", "features", Field.texts),
                "formula": within("data", "formula", _text_or_null, None),
                "scale": within("data", "scale", Field.flag, False),
                "positive class": within("data", "positive", _text_or_null, None),
                "rows dropped": within("data", "rows_dropped", Field.whole, 0),
            },
            "Lambda": {"value": self._own and self._own.at("example").at("lambda").number()},
            "cases": {
                "SHA-256": within("generated", "sha256", Field.sha256),
                "number generated": within("generated", "cases", Field.whole),
                "seed": within("generated", "seed", Field.whole),
                "public data": list(self._public),
            },
            # To edit the port is what a baseline is for, so only another file is another subject.
            "port": {"name": within("port", "name", Field.text) or "rlogreg"},
        }
        for subject, facts in subjects.items():
            yield from _under(SUBJECT, subject, facts)

    def _verdicts(self) -> _Facts:
        report, newer = self._report, self._since_format_2
        facts = {
            "verdict": report.at("verdict").verdict(),
            "accepted": newer(report, "accepted", Field.flag),
            "verdict with waivers": newer(report, "verdict_with_waivers", Field.verdict),
            "doubts": newer(report, "doubts", Field.texts),
            "lines that never ran": newer(report, "unrun", _places),
        }
        yield from _under(VERDICT, "", facts)
        layers = newer(report, "layers", lambda field: field.table(Field.verdict))
        for layer in LAYERS:
            yield Item(RESULTS, "", f"{layer} layer"), _entry(layers, layer)
        quantities = report.at("quantities").table(Field.verdict)
        for quantity in QUANTITIES:
            verdict = quantities.get(quantity) if self._records(quantity) else UNRECORDED
            yield Item(RESULTS, "", quantity), verdict

    def _records(self, quantity: str) -> bool:
        return not (self._is_format_1 and quantity in _QUANTITIES_SINCE_FORMAT_2)

    def _results(self, name: str, part: Field) -> _Facts:
        newer = self._since_format_2
        yield Item(RESULTS, name, "verdict"), part.at("verdict").verdict()
        if name == GENERATED:
            yield Item(RESULTS, name, "cases"), part.at("counts").counts()
        layers = newer(part, "layers", lambda field: field.table(Field.counts))
        for layer in LAYERS:
            yield Item(RESULTS, name, f"{layer} layer"), _entry(layers, layer)
        for quantity in QUANTITIES:
            counts = worst = None if self._records(quantity) else UNRECORDED
            if (entry := part.at("quantities").at(quantity, None)).value is not None:
                counts = entry.at("counts").counts()
                worst = entry.at("worst").table(lambda each: each.at("error").number())
            yield Item(RESULTS, name, quantity), counts
            yield Item(ERRORS, name, quantity), worst or None

    def _fits(self, name: str, part: Field) -> _Facts:
        def by_class(field: str, take: Callable[[Field], Any]) -> Any:
            fits = part.at("convergence").each()
            return {fit.at("class").text(): take(fit.at(field)) for fit in fits} or UNRECORDED

        facts = {
            "endings": self._since_format_2(part, "stops", Field.counts),
            "ending of each class": by_class("stop", Field.text),
            "cost above the optimum": by_class("cost_above_optimum", _without_noise),
            "labels that change there": by_class("labels_changed", Field.whole),
        }
        yield from _under(CONVERGENCE, name, facts)
        # Both sides can move together, which no verdict shows.
        for side, whose in (("r", "R's"), ("python", "the port's")):
            theta = part.at("example").at("values").at(side).at("theta", None).value
            yield Item(RESULTS, name, f"SHA-256 of {whose} theta"), theta and digest(theta)

    def _versions(self) -> _Facts:
        host, r = self._report.at("environment"), self._report.at("r")

        def of_r(name: str, take: Callable[[Field], Any] = Field.text) -> Any:
            return UNRECORDED if r.value is None else take(r.at(name))

        def if_probed(name: str) -> Any:
            """Earlier releases did not probe for it."""
            is_there = r.value is not None and r.at(name, UNRECORDED).value is not UNRECORDED
            return _text_or_null(r.at(name)) if is_there else UNRECORDED

        packages = host.at("packages").table(Field.text)
        facts = {
            "rlogreg": host.at("rlogreg").text(),
            "rlogreg's source": self._since_format_2(host, "source_sha256", Field.sha256),
            "Python": host.at("python").text(),
            "Python's platform": host.at("platform").text(),
            "the C library": host.at("c_library").text(),
            "R": of_r("version"),
            "R's platform": of_r("platform"),
            "R's BLAS": of_r("blas"),
            "R's arithmetic": if_probed("arithmetic"),
            "R's kernels": if_probed("kernels"),
            "R's exp": if_probed("exp"),
            "R's long double": of_r("long_double_bits", Field.whole),
            "R's tests for a reference build": of_r("probes", lambda f: f.table(Field.flag)),
        }
        yield from _under(VERSIONS, "", facts)
        dropped = {} if self._is_format_1 else {"rdata": UNRECORDED}
        yield from _under(VERSIONS, "packages", {**dropped, **packages})

    def _call_of_r(self, calls: Field) -> Any:
        """Format 1 has today's words only for a plain call, or for one that matches the port's."""
        words = calls.at("r").text()
        is_plain = words == calls.at("python").text() or _PLAIN_CALL.fullmatch(words)
        return words if words and (is_plain or not self._is_format_1) else UNRECORDED

    def _method(self) -> _Facts:
        report, within, newer = self._report, self._within, self._since_format_2
        files = {
            "the port": within("port", "sha256", Field.sha256),
            "the port's imports": self._of_source("port", "helpers", _files),
            "the port's functions": self._of_source("port", "functions", _names),
            "the recording": within("recording", "sha256", Field.sha256),
            "the config": within("config", "sha256", Field.sha256),
            **{
                f"the name of the {field.replace('_', ' ')}": within(field, "name", Field.text)
                for field in ("script", "saved_result", "recording", "data", "config")
            },
        }
        yield from _under(FILES, "", files)
        calls = report.at("settings")
        settings = {
            "the port's optimiser": calls.at("python").text(),
            "the arithmetic": report.at("arithmetic", "reference").text(),
            "R's optimiser": self._call_of_r(calls),
            "imposed on R": calls.at("is_imposed", False).flag(),
            "the source of R's values": report.at("r_source").text(),
            "the command": report.at("replay_command").text(),
        }
        yield from _under(SETTINGS, "", settings)
        stated = report.at("criteria")
        criteria = {
            **{
                f"tolerance {name}": stated.at(name).number()
                for name in ("arithmetic", "theta", "fitted")
            },
            "tolerance minimum": newer(stated, "minimum", Field.number),
            "accepted verdicts": newer(stated, "accepted", Field.texts),
            "waivers": newer(stated, "waivers", _waivers),
        }
        yield from _under(CRITERIA, "", criteria)


def _under(topic: str, of: str, facts: dict[str, Any]) -> _Facts:
    return ((Item(topic, of, name), value) for name, value in facts.items())


def _entry(table: Any, name: str) -> Any:
    return UNRECORDED if table is UNRECORDED else table.get(name)


def _text_or_null(field: Field) -> str | None:
    return field.unless_null(Field.text)


def _names(field: Field) -> dict[str, str]:
    return field.table(Field.text)


def _files(field: Field) -> list[str]:
    """Not by name, which two files in different folders can share."""
    return sorted(f"{file.at('name').text()} {file.at('sha256').sha256()}" for file in field.each())


def _places(field: Field) -> list[str]:
    return [f"{each.at('file').text()}:{each.at('first_line').whole()}" for each in field.each()]


def _waivers(field: Field) -> list[str]:
    return [
        f"{each.at('kind').text()} {each.at('subject').text()} ({each.at('reason').text()})"
        for each in field.each()
    ]
