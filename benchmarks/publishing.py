"""The figures as Markdown and as a plot."""

import re
from pathlib import Path
from statistics import geometric_mean

from matplotlib.figure import Figure

from benchmarks import optimum, same_bits
from benchmarks.measuring import Row

DOCS = Path(__file__).parent.parent / "docs"
HEADER = (
    "| Interface | Input | rlogreg | Peer | Its time | Speed-up | Peak memory | Agreement |\n"
    "|---|---|--:|---|--:|--:|--:|---|"
)
HEADER_WITH_BASELINE = HEADER.replace("\n", " Time over the baseline's |\n") + "--:|"
MEANS = (
    ("OneVsAllFunction", same_bits.LARGE, "R"),
    ("OneVsAllFunction", same_bits.SMALL, "R"),
    ('solver="converged"', optimum.SETS, "the fastest peer"),
)


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    unit, size = (
        ("s", 1) if seconds >= 0.9995 else ("ms", 1e3) if seconds >= 9.995e-4 else ("µs", 1e6)
    )
    return f"{seconds * size:.3g} {unit}"


def line(row: Row) -> str:
    ratio = "" if not row.ratio else f"{row.ratio:.0f}" if row.ratio >= 10 else f"{row.ratio:.2g}"
    memory = (
        ""
        if row.ours.peak_bytes is None
        else f"{row.ours.peak_bytes / 1e6:,.0f} MB"
        if row.ours.peak_bytes > 1e6
        else "< 1 MB"
    )
    cells = (
        f"`{row.interface}`",
        row.input,
        duration(row.ours.seconds),
        row.peer,
        duration(row.peer_seconds),
        ratio,
        memory,
        row.agreement,
    )
    return f"| {' | '.join(cells)} |"


def line_with_baseline(row: Row) -> str:
    earlier = row.ours.baseline_seconds
    return f"{line(row)} {f'{row.ours.seconds / earlier:.2f}' if earlier else ''} |"


def means(rows: list[Row]) -> str:
    lines = []
    for interface, names, peer in MEANS:
        if ratios := [
            row.ratio for row in rows if row.interface == interface and row.input in names
        ]:
            lines.append(
                f"- `{interface}` on {'; '.join(names)}: **{geometric_mean(ratios):.3g} times** "
                f"{peer} (geometric mean; the least is {min(ratios):.3g})."
            )
    return "\n".join(lines)


def publish(rows: list[Row]) -> None:
    page = DOCS / "performance.md"
    figures = "\n".join(
        [means(rows), "", "![Speed-ups](performance.svg)", "", HEADER, *map(line, rows)]
    )
    page.write_text(
        re.sub(
            r"(?s)(?<=<!-- figures -->\n).*(?=\n<!-- end -->)", lambda _: figures, page.read_text()
        )
    )

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    titles = {
        "OneVsAllFunction": "R's bits: times as fast as R",
        'solver="converged"': "The optimum: times the fastest peer",
    }
    for axes, (interface, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        shown = [row for row in reversed(rows) if row.interface == interface and row.ratio]
        bars = axes.barh(
            [row.input for row in shown], [row.ratio for row in shown], color="#0072b2"
        )
        axes.bar_label(bars, fmt=lambda ratio: f"{ratio:.{int(ratio < 10)}f}", padding=2)
        axes.set_title(title, size=11)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(
        DOCS / "performance.svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
