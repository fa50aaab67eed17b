"""rlogreg doctor."""

from __future__ import annotations

from importlib.util import find_spec

from rlogreg.auditing import vectors
from rlogreg.auditing.judging.verdicts import IDENTICAL
from rlogreg.auditing.reports import provenance
from rlogreg.auditing.reports.wording.arithmetic import OTHER_LOG, as_options, name_of
from rlogreg.cli import terminal
from rlogreg.errors import install_command
from rlogreg.numerics.arithmetic.builds import REFERENCE
from rlogreg.parity import RError, RSession, RUnavailableError
from rlogreg.parity.hosting import routes
from rlogreg.parity.locating import find_r, installed_version
from rlogreg.parity.r_build import RBuild, heed_profiles, match, probe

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
    moved = [judgement for judgement in judgements if judgement.verdict != IDENTICAL]
    odd = [each for each in moved if not (build.has_other_log and vectors.may_be_due_to_log(each))]
    _say(
        "Recorded vectors",
        f"{'FAIL' if odd else 'pass'}: {len(judgements) - len(moved)} of {len(judgements)} "
        f"identical to R {build.version} on {build.platform}",
    )
    if odd:
        _say("First failure", str(odd[0])[:400])
    elif moved:
        _say(
            "The log here",
            f"another than that R's; in the other {len(moved)}, a cost differs in its last bit, "
            "and theta and all else are identical",
        )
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
            heed_profiles(session)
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
    _say("R's exp", str(build.exp))
    _describe_arithmetic(build)


def _describe_arithmetic(build: RBuild) -> None:
    found = match(build)
    if found.arithmetic is None:
        _say("Arithmetic", f"none of rlogreg's fits this R: {found.why_none}")
        _say("Expected parity", "equivalent, at times inconclusive")
        _say(
            "For the same bits",
            "on x86-64 Linux with FMA: conda create -n reference-r -c conda-forge r-base "
            "'libblas=*=*netlib'",
        )
        return
    text = str(found.arithmetic)
    is_default = found.arithmetic == REFERENCE
    _say("Arithmetic", f"{text}, the default" if is_default else f"give {as_options(text)}")
    has = f"identical: this R has {name_of(text, found.kernels)}"
    _say("Expected parity", has if is_default else f"{has}, which is not the default")
    if build.has_other_log:
        _say("R's log", OTHER_LOG)


def _say(topic: str, text: str) -> None:
    print(f"{topic + ':':19}{text}")
