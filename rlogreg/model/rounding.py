"""The arithmetic that a model was fitted in, and how much of it another machine can repeat."""

from __future__ import annotations

from dataclasses import dataclass

from rlogreg.errors import option, warn_of_input
from rlogreg.numerics.arithmetic import builds
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.numerics.native import openblas


@dataclass(frozen=True)
class Rounding:
    """Pickles name this class."""

    arithmetic: str = REFERENCE.name
    """As users choose it. For OpenBLAS it names the kernels, even if the user did not."""
    blas_version: str | None = None

    @classmethod
    def of(cls, arithmetic: Arithmetic) -> Rounding:
        if arithmetic.blas is None:
            return cls(arithmetic.name)
        library = openblas.load(arithmetic.blas)
        choice = arithmetic.blas._replace(kernels=library.kernels)
        return cls(str(arithmetic._replace(blas=choice)), library.version)

    @property
    def wanted(self) -> Arithmetic:
        return builds.named(self.arithmetic)

    def here(self, rows: int) -> Arithmetic:
        """The nearest that this machine has, with a warning if that may give other bits."""
        wanted = self.wanted
        if wanted.blas is None:
            return wanted
        fitted = f"the model was fitted with OpenBLAS {self.blas_version}"
        outcome = "Probabilities may differ from that R's in the last digits"
        try:
            library = openblas.load(wanted.blas)
        except openblas.UnavailableError as reason:
            warn_of_input(
                f"{fitted} and its {wanted.blas.kernels} kernels, but {reason}. {outcome}"
            )
            return REFERENCE
        if library.version != self.blas_version and (wanted.blas.threads > 1 or rows == 1):
            own_file = wanted._replace(blas=wanted.blas._replace(library="FILE"))
            warn_of_input(
                f"{fitted}, and version {library.version} may take this product in another order. "
                f"{outcome}, unless you load the model with "
                f"{option('arithmetic', str(own_file))}, where FILE is that R's OpenBLAS"
            )
        return wanted


AS_REFERENCE = Rounding()
