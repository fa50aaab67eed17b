"""rlogreg doctor."""

from __future__ import annotations

from importlib.util import find_spec

from rlogreg.auditing import vectors
from rlogreg.auditing.judging.verdicts import IDENTICAL
from rlogreg.auditing.reports import provenance
from rlogreg.cli import terminal
from rlogreg.errors import install_command
from rlogreg.parity import RError, RSession, RUnavailableError
from rlogreg.parity.hosting import routes
from rlogreg.parity.locating import find_r, installed_version
from rlogreg.parity.r_build import probe

_EXTRAS = {
    "audit": ("hypothesis", "jinja2", "matplotlib"),
    "sklearn": ("sklearn",),
}


@terminal.announcing_compilation()
def run() -> bool:
    """Whether the port gives R's recorded bits. It needs no R, so a missing one is no failure."""
    host = provenance.environment()
    _say(
        "rlogreg",
        f"{host['rlogreg']} on Python {host['python']}, {host['platform']}, {host['c_library']}",
    )
    build, judgements = vectors.check()
    odd = [judgement for judgement in judgements if judgement.verdict != IDENTICAL]
    _say(
        "Recorded vectors",
        f"{'FAIL' if odd else 'pass'}: {len(judgements) - len(odd)} of {len(judgements)} identical "
        f"to R {build.version} on {build.platform}",
    )
    if odd:
        _say("First failure", str(odd[0])[:400])
    _describe_r()
    for extra, modules in _EXTRAS.items():
        is_installed = all(map(find_spec, modules))
        _say(
            f"Extra {extra}",
            "installed" if is_installed else f"missing; in the checkout: {install_command(extra)}",
        )
    return not odd


def _describe_r() -> None:
    _say("rpy2", installed_version("rpy2") or "not installed")
    try:
        _say("R", str(find_r()))
        with RSession() as session:
            build = probe(session)
    except (RUnavailableError, RError) as error:
        _say("Live R", str(error))
        _say("Expected parity", "no live audit is possible; everything else works without R")
        return
    reason = routes.why_not_rpy2(find_r())
    _say("Route to R", f"{session.route}, because {reason}" if reason else session.route)
    _say(
        "R version",
        f"{build.version} on {build.platform}, {build.long_double_bits}-bit long double "
        "significand",
    )
    _say("BLAS", build.blas)
    if build.is_reference:
        _say("Expected parity", "identical: this R has the reference arithmetic")
    else:
        failed = "; ".join(name for name, holds in build.probes.items() if not holds)
        _say(
            "Expected parity",
            f"equivalent, at times inconclusive: this R fails the probe of {failed}",
        )
        _say(
            "For the same bits",
            "on x86-64 Linux: conda create -n reference-r -c conda-forge r-base "
            "'libblas=*=*netlib'",
        )


def _say(topic: str, text: str) -> None:
    print(f"{topic + ':':19}{text}")
