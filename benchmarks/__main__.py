"""python -m benchmarks [GROUP ...] [--baseline COMMIT] [--publish]"""

import argparse
import warnings

from benchmarks import (
    around_the_fit,
    files,
    formulas,
    installed,
    kit,
    measuring,
    optimum,
    other_builds,
    processes,
    publishing,
    same_bits,
)
from benchmarks.baseline import Baseline

GROUPS = {
    group.__name__: group
    for group in (
        same_bits.one_vs_all,
        same_bits.train,
        same_bits.optim_calls,
        same_bits.scaling,
        same_bits.direct,
        same_bits.predict,
        same_bits.optim,
        same_bits.descent,
        other_builds.arm64,
        other_builds.openblas,
        around_the_fit.scale,
        around_the_fit.random_stream,
        formulas.model_matrix,
        formulas.fit,
        optimum.converged,
        optimum.estimator,
        kit.session,
        processes.reading,
        installed.commands,
        files.tables,
        files.models,
        files.predictions,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Time each interface beside its peer.")
    parser.add_argument("groups", nargs="*", help=f"any of: {', '.join(GROUPS)}")
    parser.add_argument("--publish", action="store_true", help="rewrite docs/performance.md")
    parser.add_argument("--baseline", metavar="COMMIT", help="time this commit too, in turns")
    options = parser.parse_args()
    if options.groups and (options.publish or not set(options.groups) <= GROUPS.keys()):
        parser.error(f"name some of {', '.join(GROUPS)}; or none, to --publish them all")

    warnings.simplefilter("ignore")
    header, line = publishing.HEADER, publishing.line
    if options.baseline:
        measuring.baseline = Baseline(options.baseline)
        header, line = publishing.HEADER_WITH_BASELINE, publishing.line_with_baseline
    print(header)
    rows = []
    for name in options.groups or GROUPS:
        for row in GROUPS[name]():
            print(line(row), flush=True)
            rows.append(row)
    print(f"\n{publishing.means(rows)}")
    if options.publish:
        publishing.publish(rows)


main()
