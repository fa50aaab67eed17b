"""What a report says, as blocks of plain text that any format can escape and lay out."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rlogreg.auditing.judging.verdicts import DEPARTURE, IDENTICAL, VERDICTS
from rlogreg.auditing.reports import plots
from rlogreg.auditing.reports.blocks import Block, Code, Heading, Plot, Table, Text
from rlogreg.auditing.reports.record import convergence_sentence, parts_of

Record = dict[str, Any]

_MEASURES = {"absolute": "absolute", "relative": "relative", "ulps": "last places"}
_MOST_VALUES = 60


def of(record: Record) -> list[Block]:
    parts = parts_of(record)
    # Where there are many data sets, those that pass are not shown in detail.
    shown = [
        part
        for part in parts
        if part["example"] and (part["example"]["cost_paths"] or len(parts) < 3)
    ]
    return [
        Heading("rlogreg equivalence audit", 1),
        Text(record["summary"], is_verdict=True),
        *_results(record, parts),
        *_scope(record),
        *_settings(record),
        Heading("Side by side"),
        *(block for part in shown for block in _side_by_side(part["example"])),
        *_plots(parts, shown),
        *_cases(record),
        *_convergence(record),
        *_provenance(record),
        *_limits(record),
        Heading("Sign-off"),
        Table(["Reviewed by", "Date", "Signature"], [["", "", ""]]),
    ]


def _results(record: Record, parts: list[Record]) -> Iterator[Block]:
    if generated := record["generated"]:
        yield Text(
            f"{generated['inconclusive_share']:.1%} of the compared generated cases are "
            "inconclusive."
        )
    yield Heading("Results")
    rows, errors, notes = [], [], []
    for name, verdict in record["quantities"].items():
        entries = [part["quantities"][name] for part in parts if name in part["quantities"]]
        rows.append(
            [name, verdict, *(f"{sum(e['counts'].get(v, 0) for e in entries):,}" for v in VERDICTS)]
        )
        for measure, title in _MEASURES.items():
            if found := [entry["worst"][measure] for entry in entries if measure in entry["worst"]]:
                worst = max(found, key=lambda each: float(each["error"]))
                where = f"{worst['case']}, position {', '.join(map(str, worst['position']))}"
                errors.append(
                    [
                        name,
                        title,
                        f"{float(worst['error']):.3g}",
                        where,
                        str(worst["python"]),
                        str(worst["r"]),
                    ]
                )
        if verdict != IDENTICAL:
            notes.append([name, max(entries, key=lambda e: VERDICTS.index(e["verdict"]))["note"]])
    yield Table(["Quantity", "Verdict", *(verdict.capitalize() for verdict in VERDICTS)], rows)
    if errors:
        yield Heading("Worst errors", 3)
        yield Text("Positions count from 1: fit then coefficient, or row then class.")
        yield Table(["Quantity", "Measure", "Error", "Where", "Python", "R"], errors)
    elif not notes:
        yield Text(
            "The worst absolute, relative and last-place errors are all 0, and no label differs."
        )
    if notes:
        yield Heading("What differs", 3)
        yield Table(["Quantity", "First case with this verdict"], notes)
    if record["failures"]:
        yield Heading("Shrunk failures", 3)
        yield Table(
            ["Quantity", "Rows x features", "What differs", "Reproduce with"],
            [
                [
                    f["quantity"],
                    f"{f['rows']} x {f['feature_count']}",
                    f["note"],
                    ", ".join(f["scripts"]),
                ]
                for f in record["failures"]
            ],
        )
    if record["data_sets"]:
        yield Heading("Data", 3)
        yield Table(
            ["Data", "Rows", "Features", "Classes", "Verdict"],
            [
                [
                    part["name"],
                    *(f"{part['example'][key]:,}" for key in ("rows", "feature_count", "fits")),
                    part["verdict"],
                ]
                for part in record["data_sets"]
            ],
        )


def _scope(record: Record) -> Iterator[Block]:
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
            f"R was not run: its side is the result recorded in {record['saved_result']['name']}, "
            "which is compared with the port's fit of the same data."
        )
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
                "Generated cases as a whole: none is different, and under "
                f"{limits['inconclusive_share']:.0%} are inconclusive.",
                "yes",
            ],
            [
                "inconclusive",
                "The fits are further apart, but only through rounding: our cost and gradient "
                "agree with R's at every point that R visited, and our optimiser, fed R's "
                "values, takes R's path.",
                "no",
            ],
            ["different", "Anything else.", "no"],
        ],
    )


def _settings(record: Record) -> Iterator[Block]:
    yield Heading("Settings")
    r, host = record["r"], record["environment"]
    unknown = "not recorded"
    yield Table(
        ["", "Python", "R"],
        [
            [
                "Code",
                f"rlogreg {host['rlogreg']}",
                (record["script"] or record["saved_result"])["name"],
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
    if r:
        failed = ", ".join(name for name, holds in r["probes"].items() if not holds)
        yield Text(
            "This R is not a reference build, so the same bits are not expected. It failed the "
            f"probe: {failed}."
            if failed
            else "This R passed every probe of the reference arithmetic, so the same bits are "
            "expected."
        )


def _flattened(values: Record, features: list[str] | None) -> dict[str, Any]:
    flat = {}
    if "cost" in values:
        flat["cost at the probe"] = (
            values["cost"][0] if len(values["cost"]) == 1 else values["cost"]
        )
    for k, row in enumerate(values.get("theta", ())):
        for quantity in ("classes", "value", "counts", "code"):
            if k < len(values.get(quantity, ())):
                item = values[quantity][k]
                whole = (
                    ", ".join(
                        f"{float(n):.0f}" for n in (item if isinstance(item, list) else [item])
                    )
                    if quantity in ("counts", "code")
                    else item
                )
                flat[f"fit {k + 1}: {'class' if quantity == 'classes' else quantity}"] = whole
        names = ["(Intercept)", *(features or ())]
        flat.update(
            {
                f"fit {k + 1}: theta {j + 1} {''.join(names[j : j + 1])}": x
                for j, x in enumerate(row)
            }
        )
    return flat


def _side_by_side(example: Record) -> Iterator[Block]:
    yield Heading(example["name"], 3)
    ours, theirs = (
        _flattened(example["values"][side], example.get("features")) for side in ("python", "r")
    )
    names = list({**ours, **theirs})
    more = (
        f" The first {_MOST_VALUES} of {len(names):,} values; report.json has all."
        if len(names) > _MOST_VALUES
        else ""
    )
    yield Text(
        f"{example['rows']:,} rows, {example['feature_count']:,} features, Lambda "
        f"{example['lambda']:g}.{more}"
    )
    yield Table(
        ["Value", "Python", "R"],
        [
            [name, str(ours.get(name, "")), str(theirs.get(name, ""))]
            for name in names[:_MOST_VALUES]
        ],
    )


def _plots(parts: list[Record], shown: list[Record]) -> Iterator[Block]:
    yield Heading("Plots")
    yield Plot(
        "plot-errors.svg",
        "Each comparison's worst error over its tolerance. Past the dashed line it is outside.",
        plots.error_spread(parts),
    )
    for number, part in enumerate((part for part in shown if part["example"]["cost_paths"]), 1):
        caption = (
            f"The lowest cost so far on each side, for the first fits of {part['example']['name']}."
        )
        yield Plot(
            f"plot-paths-{number}.svg", caption, plots.cost_paths(part["example"]["cost_paths"])
        )


def _cases(record: Record) -> Iterator[Block]:
    if generated := record["generated"]:
        yield Heading("Generated cases by kind")
        yield Text("Every case that was generated is counted here. A case has several kinds.")
        outcomes = (*VERDICTS, DEPARTURE)
        yield Table(
            ["Kind", "Cases", *(outcome.capitalize() for outcome in outcomes)],
            [
                [
                    kind,
                    f"{sum(counts.values()):,}",
                    *(f"{counts.get(outcome, 0):,}" for outcome in outcomes),
                ]
                for kind, counts in {"all": generated["counts"], **generated["kinds"]}.items()
            ],
        )
    met = [
        [part["name"], text, f"{count:,}"]
        for part in parts_of(record)
        for text, count in part["departures"].items()
    ]
    if met or record["refused_inputs"]:
        yield Heading("Documented departures")
        yield Text(
            "Here the port differs from R on purpose. Such a case is not a pass; whatever it "
            "leaves comparable is still compared, and counted in the results."
        )
    if met:
        yield Table(["In", "Departure", "Cases"], met)
    if record["refused_inputs"]:
        yield Table(
            ["Input", "R", "The port refuses"],
            [list(row.values()) for row in record["refused_inputs"]],
        )


def _convergence(record: Record) -> Iterator[Block]:
    yield Heading("Did R's fit converge?")
    yield Text(
        "Agreeing with R does not make R's answer the optimum. This section has no bearing on "
        "the verdict."
    )
    if generated := record["generated"]:
        yield Table(
            ["How R's generated fits ended", "Fits"],
            [[stop, f"{n:,}"] for stop, n in generated["stops"].items()],
        )
    if len(record["data_sets"]) == 1:
        yield Text(convergence_sentence(record["data_sets"][0]))
        yield Table(
            [
                "Class",
                "How it ended",
                "Cost above the optimum",
                "Labels that change",
                "A minimum exists",
            ],
            [
                [
                    fit["class"],
                    fit["stop"],
                    f"{float(fit['cost_above_optimum']):.2g}",
                    f"{fit['labels_changed']:,}",
                    "yes" if fit["minimum_exists"] else "no",
                ]
                for fit in record["data_sets"][0]["convergence"]
            ],
        )
    elif record["data_sets"]:
        yield Table(
            ["Data", "R's fit"],
            [[part["name"], convergence_sentence(part)] for part in record["data_sets"]],
        )


def _provenance(record: Record) -> Iterator[Block]:
    yield Heading("Provenance")
    rows = [
        [f"SHA-256 of {file['name']}", file["sha256"]]
        for key in ("script", "saved_result", "data")
        if (file := record[key])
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
    yield Text("To replay, run this beside the files that it names:")
    yield Code(record["replay_command"])


def _limits(record: Record) -> Iterator[Block]:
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
