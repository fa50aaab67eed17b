"""Which R this is, and which of the port's arithmetics it has."""

from rlogreg.parity.r_build.facts import PROBE, RBuild, probe
from rlogreg.parity.r_build.matching import Match, match
from rlogreg.parity.r_build.profiles import heed_profiles

__all__ = ["PROBE", "Match", "RBuild", "heed_profiles", "match", "probe"]
