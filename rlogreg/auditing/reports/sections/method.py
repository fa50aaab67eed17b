"""What was done, by which criteria and with which settings, and what it does not show."""

from __future__ import annotations

from collections.abc import Iterator

from rlogreg.auditing.reports.blocks import Block, Code, Heading, Table, Text
from rlogreg.auditing.reports.record import DataFile, Record, judged_file
from rlogreg.auditing.reports.wording.sentences import settings_sentence


def scope(record: Record) -> Iterator[Block]:
    yield Heading("Scope and acceptance criteria")
    if script := record["script"]:
        whose = (
            "rlogreg's own R statement of the functions"
            if script["is_bundled"]
            else "a script supplied for this audit"
        )
        yield Text(
            f"A live R ran {script['name']}, {whose}. CostFunction and GradFunction were called "
            "at one Theta per case. TrainLogisticReg or OneVsAllFunction then ran with a wrong "
            "global m in place, while the script's own optim calls were recorded. Every element "
            "was compared with the port's."
            + (" R read the data file itself." if record["data"] else "")
        )
    else:
        yield Text(
            f"R was not run: its side is the result recorded in {judged_file(record)['name']}, "
            "which is compared with the port's fit of the same data."
        )
    if (data := record["data"]) and (steps := _steps(data)):
        who = "Each side took these steps for itself" if script else "The port took these steps"
        yield Text(f"{who} before the fit:")
        yield Table(["Step", "Value"], steps)
    limits = record["criteria"]
    yield Table(
        ["Verdict", "Criterion", "Accepted"],
        [
            [
                "identical",
                "Every number has the same bits, and every label and printed line is the same.",
                "yes",
            ],
            [
                "equivalent",
                f"Cost and gradient are within {limits['arithmetic']:g} on their error scales, "
                f"theta within {limits['theta']:g} of the class's largest coefficient, fitted "
                f"costs and probabilities within {limits['fitted']:g}, and no label differs. "
                "Generated cases as a whole: the replay explains every gap.",
                "yes",
            ],
            [
                "inconclusive",
                "The fits are further apart, but only through rounding: our cost and gradient "
                "agree with R's at every point that R visited, and our optimiser, fed R's "
                "values, takes R's path. Or both optimisers give up, and no fit is compared.",
                "no",
            ],
            ["different", "Anything else.", "no"],
        ],
    )


def _steps(data: DataFile) -> list[list[str]]:
    steps = []
    if formula := data.get("formula"):
        steps.append(["Model matrix", formula])
        steps.append(["Incomplete rows dropped", f"{data.get('rows_dropped', 0):,}"])
    if data.get("scale"):
        steps.append(["Scaling", "scale() of every feature"])
    if (positive := data.get("positive")) is not None:
        steps.append(["The one class that is fitted", positive])
    return steps


def settings(record: Record) -> Iterator[Block]:
    yield Heading("Settings")
    r, host = record["r"], record["environment"]
    unknown = "not recorded"
    yield Table(
        ["", "Python", "R"],
        [
            [
                "Code",
                f"rlogreg {host['rlogreg']}",
                judged_file(record)["name"],
            ],
            ["Source of values", "live", record["r_source"]],
            ["Optimiser", record["settings"]["python"], record["settings"]["r"] or unknown],
            ["Version", f"Python {host['python']}", f"R {r['version']}" if r else unknown],
            [
                "Platform",
                f"{host['platform']}, {host['c_library']}",
                r["platform"] if r else unknown,
            ],
            ["BLAS", "none: sums in the reference BLAS's order", r["blas"] if r else unknown],
            [
                "Long double",
                "64-bit significand, emulated",
                f"{r['long_double_bits']}-bit significand" if r else unknown,
            ],
        ],
    )
    if remark := settings_sentence(record):
        yield Text(remark)
    if r:
        failed = ", ".join(name for name, holds in r["probes"].items() if not holds)
        yield Text(
            "This R is not a reference build, so the same bits are not expected. It failed the "
            f"probe: {failed}."
            if failed
            else "This R passed every probe of the reference arithmetic, so the same bits are "
            "expected."
        )


def provenance(record: Record) -> Iterator[Block]:
    yield Heading("Provenance")
    rows = [
        [f"SHA-256 of {file['name']}", file["sha256"]]
        for file in (judged_file(record), record["data"])
        if file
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
    yield Text(f"To replay, run this beside the files that it names{unset}:")
    yield Code(record["replay_command"])


def limits(record: Record) -> Iterator[Block]:
    yield Heading("Limits")
    yield Text(
        "The verdict covers the inputs, the R build and the package versions named here; it is "
        "evidence, not a proof for all inputs. It says nothing of whether the model suits its "
        "purpose. The same seed gives the same cases only with the same rlogreg, Hypothesis and "
        "NumPy. The report holds coefficients, costs, and the names of columns and classes, but "
        "no rows of data."
        + (
            ""
            if record["r"]
            else " A saved result does not record its Lambda, data or optimiser calls, so a "
            "difference cannot be traced to rounding."
        )
    )
