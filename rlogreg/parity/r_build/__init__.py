"""Which R this is, and which of the port's arithmetics it has."""

from rlogreg.parity.r_build.facts import PROBE, RBuild, probe
from rlogreg.parity.r_build.matching import Match, match

__all__ = ["PROBE", "Match", "RBuild", "match", "probe"]
