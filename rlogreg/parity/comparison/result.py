"""What a comparison finds."""

from __future__ import annotations

from dataclasses import dataclass, field

from rlogreg.parity.doubles import Worst


@dataclass
class Comparison:
    """What `compare` found. It is true unless the verdict is "different".

    Attributes
    ----------
    differences : list of str
        Where the values differ by more than the tolerance, with both values.
    is_identical : bool
        Whether everything matches, and every number has the same bits.
    worst : dict
        The largest error and its place, by "absolute", "relative" and "ulps" (units in the last
        place). It is empty if every number has the same bits.
    notes : list of str
        What passed without being alike, other than numbers within the tolerance.
    """

    differences: list[str] = field(default_factory=list)
    is_identical: bool = True
    worst: dict[str, Worst] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        """One of "identical", "equivalent" (within the tolerance) or "different"."""
        return (
            "different" if self.differences else "identical" if self.is_identical else "equivalent"
        )

    def __bool__(self) -> bool:
        return not self.differences

    def __str__(self) -> str:
        return "\n  ".join([self.verdict, *(self.differences or self.notes)])
