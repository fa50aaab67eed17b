"""What users get for an R object that has no Python form."""

from __future__ import annotations

from dataclasses import dataclass

from rlogreg.rlang.values import HandleData


@dataclass(frozen=True, repr=False)
class Handle:
    """An object that stays in R, such as a formula, a function or an environment.

    Pass it to the session that it came from, and R gets the very same object.

    Attributes
    ----------
    data : HandleData
        What the session needs to find the object.
    """

    data: HandleData

    @property
    def type(self) -> str:
        """R's typeof, such as "closure" or "language"."""
        return self.data.type

    @property
    def classes(self) -> tuple[str, ...]:
        """R's class, such as ("formula",)."""
        return self.data.classes

    @property
    def text(self) -> str:
        """The start of the object as R code."""
        return self.data.text

    def __repr__(self) -> str:
        return f"<R {self.classes[0] if self.classes else self.type}: {self.text:.80}>"
