"""Which R this is, and which of the port's arithmetics it has."""

from rlogreg.parity.r_build.facts import PROBE, RBuild, probe

__all__ = ["PROBE", "RBuild", "probe"]
