"""What was done, by which criteria and with which settings, and what it does not show."""

from __future__ import annotations

from collections.abc import Iterator

from rlogreg.auditing.judging.objective import WITHOUT_MINIMUM
from rlogreg.auditing.reports.blocks import Block, Code, Heading, Table, Text
from rlogreg.auditing.reports.record import DataFile, Record, judged_file
from rlogreg.auditing.reports.wording import arithmetic, sentences
from rlogreg.numerics.arithmetic import builds
from rlogreg.parity.r_build.fingerprints import PORTS_EXP

_TOLERANCES = {
    "arithmetic": "The error in the cost and the gradient at one theta, and in a side's "
    "probabilities against its own theta, as a share of the terms that they are summed from.",
    "theta": "The error in a coefficient must be within this share of the class's largest "
    "coefficient, and must also move no row's score by more than this.",
    "fitted": "The absolute error in the final cost and in each probability. No label may differ.",
    "minimum": "How far above the minimum of R's objective another optimiser's cost may end, or "
    f"{WITHOUT_MINIMUM} times as far where the cost only approaches its lowest value.",
}


def scope(record: Record) -> Iterator[Block]:
    yield Heading("Scope and acceptance criteria")
    if script := record["script"]:
        whose = (
            "rlogreg's own R statement of the functions"
            if script["is_bundled"]
            else "a script supplied for this audit"
        )
        kept = record["recording"]
        who = (
            f"R's replies are those in {kept['name']}, of {kept['created']}. R"
            if kept
            else "A live R"
        )
        yield Text(
            f"{who} ran {script['name']}, {whose}. As far as both sides have them, "
            "CostFunction and GradFunction were called at one theta per case, and TrainLogisticReg "
            "or OneVsAllFunction then ran with a wrong global m (the number of rows) in place, "
            "while the script's own calls of optim were recorded. Every element was compared."
            + (" R read the data file itself." if record["data"] else "")
        )
    else:
        yield Text(
            f"R was not run: its side is the result recorded in {judged_file(record)['name']}, "
            "which is compared with the port's fit of the same data."
        )
    for source in (script, record["port"]):
        names = source["functions"] if source else {}
        if source and (
            mapped := [f"{own} as {usual}" for usual, own in names.items() if own != usual]
        ):
            yield Text(f"In {source['name']}, the audit took {sentences.joined(mapped)}.")
    if (data := record["data"]) and (steps := _steps(data)):
        who = "Each side took these steps for itself" if script else "The port took these steps"
        yield Text(f"{who} before the fit:")
        yield Table(["Step", "Value"], steps)
    yield Text(f"Accepted verdicts: {sentences.joined(record['criteria']['accepted'])}.")
    matched = [
        [waiver["subject"], message, f"{count:,}"]
        for waiver in record["criteria"]["waivers"]
        for message, count in waiver["matched"].items()
    ]
    if matched:
        yield Table(["Waived error", "R's message", "Cases"], matched)
    limits: dict[str, object] = dict(record["criteria"])
    yield Table(
        ["Tolerance", "Value", "What it allows"],
        [[name, f"{limits[name]:g}", meaning] for name, meaning in _TOLERANCES.items()],
    )
    yield Text(
        "A gap is traced to rounding only if the port's cost and gradient agree with R's at every "
        "point that R's optimiser visited, the optimiser takes R's very path when it is fed R's "
        "values, and those parts together give the port's own fit. Such a case is inconclusive, "
        "and each quantity keeps its worst verdict. Generated cases are harsh on purpose, so as a "
        "whole they are equivalent if the replay explains every gap."
    )


def _steps(data: DataFile) -> list[list[str]]:
    steps = []
    if formula := data["formula"]:
        steps.append(["Model matrix", formula])
        steps.append(["Incomplete rows dropped", f"{data['rows_dropped']:,}"])
    if data["scale"]:
        steps.append(["Scaling", "scale() of every feature"])
    if (positive := data["positive"]) is not None:
        steps.append(["The one class that is fitted", positive])
    return steps


def settings(record: Record) -> Iterator[Block]:
    yield Heading("Settings")
    r, host = record["r"], record["environment"]
    unknown, port = "not recorded", record["port"]
    told = record["settings"]["python"]
    used = builds.named(record["arithmetic"])
    yield Table(
        ["", "Python", "R"],
        [
            [
                "Code",
                port["name"] if port else f"rlogreg {host['rlogreg']}",
                judged_file(record)["name"],
            ],
            ["Source of values", "live", record["r_source"]],
            [
                "Optimiser",
                f"its own; the replay assumes {told}" if port else told,
                record["settings"]["r"] or unknown,
            ],
            ["Version", f"Python {host['python']}", f"R {r['version']}" if r else unknown],
            [
                "Platform",
                f"{host['platform']}, {host['c_library']}",
                r["platform"] if r else unknown,
            ],
            [
                "Arithmetic",
                unknown if port else record["arithmetic"],
                (r["arithmetic"] or "none of rlogreg's") if r else unknown,
            ],
            ["exp", unknown if port else f"its own, as {PORTS_EXP}", (r and r["exp"]) or unknown],
            [
                "BLAS",
                unknown if port else "OpenBLAS" if used.blas else "none: it sums in order",
                r["blas"] if r else unknown,
            ],
            [
                "Long double",
                unknown if port else f"{used.long_bits}-bit significand, emulated",
                f"{r['long_double_bits']}-bit significand" if r else unknown,
            ],
        ],
    )
    if remark := sentences.settings(record):
        yield Text(remark)
    if remarks := [*filter(None, [arithmetic.unless_usual(record)]), *arithmetic.besides(record)]:
        yield Text(" ".join(remarks))


def provenance(record: Record) -> Iterator[Block]:
    yield Heading("Provenance")
    sources = [source for source in (record["script"], record["port"]) if source]
    files = [file for source in sources for file in (source, *source["helpers"])]
    others = record["saved_result"], record["recording"], record["data"], record["config"]
    rows = [
        ["SHA-256 of rlogreg's source", record["environment"]["source_sha256"]],
        *([f"SHA-256 of {file['name']}", file["sha256"]] for file in (*files, *others) if file),
    ]
    if generated := record["generated"]:
        rows += [
            ["SHA-256 of the generated cases", generated["sha256"]],
            ["Seed", str(generated["seed"])],
        ]
    packages = ", ".join(
        f"{name} {version}" for name, version in record["environment"]["packages"].items()
    )
    yield Table(["Item", "Value"], [*rows, ["Packages", packages], ["Made", record["created"]]])
    is_bundled = record["script"] and record["script"]["is_bundled"]
    unset = ", with RLOGREG_R_SCRIPT unset" if is_bundled else ""
    yield Text(f"To repeat the audit, run this beside the files that it names{unset}:")
    yield Code(record["replay_command"])


def limits(record: Record) -> Iterator[Block]:
    yield Heading("Limits")
    yield Text(
        "The verdict covers the inputs, the R build and the package versions named here; it is "
        "evidence, not a proof for all inputs. It says nothing of whether the model suits its "
        "purpose. The same seed gives the same cases only with the same rlogreg and "
        "packages. The report holds coefficients, costs, and the names of columns and classes, but "
        "no rows of data."
        + (
            ""
            if record["r"]
            else " A saved result does not record its Lambda, data or optimiser calls, so a "
            "difference cannot be traced to rounding."
        )
    )
