"""Normal draws by inversion.

The quantile is algorithm AS 241 of M. J. Wichura, Applied Statistics 37 (1988), 477-484: a ratio of
polynomials in each of three regions. Their coefficients stand with the highest power first.
"""

from __future__ import annotations

import math

from rlogreg.arrays import Floats
from rlogreg.numerics.native.compiling import Kernel, inlined, integer
from rlogreg.numerics.native.instructions.intrinsics import c_log, product_plus
from rlogreg.rlang.random_stream.generator import State, next_fine_uniform

# Each pair is a coefficient of the numerator and of the denominator.
_CENTRE = (
    (2.5090809287301226727e3, 5.2264952788528545610e3),
    (3.3430575583588128105e4, 2.8729085735721942674e4),
    (6.7265770927008700853e4, 3.9307895800092710610e4),
    (4.5921953931549871457e4, 2.1213794301586595867e4),
    (1.3731693765509461125e4, 5.3941960214247511077e3),
    (1.9715909503065514427e3, 6.8718700749205790830e2),
    (1.3314166789178437745e2, 4.2313330701600911252e1),
    (3.3871328727963666080e0, 1.0),
)
_TAIL = (
    (7.74545014278341407640e-4, 1.05075007164441684324e-9),
    (2.27238449892691845833e-2, 5.47593808499534494600e-4),
    (2.41780725177450611770e-1, 1.51986665636164571966e-2),
    (1.27045825245236838258e0, 1.48103976427480074590e-1),
    (3.64784832476320460504e0, 6.89767334985100004550e-1),
    (5.76949722146069140550e0, 1.67638483018380384940e0),
    (4.63033784615654529590e0, 2.05319162663775882187e0),
    (1.42343711074968357734e0, 1.0),
)
_FAR_TAIL = (
    (2.01033439929228813265e-7, 2.04426310338993978564e-15),
    (2.71155556874348757815e-5, 1.42151175831644588870e-7),
    (1.24266094738807843860e-3, 1.84631831751005468180e-5),
    (2.65321895265761230930e-2, 7.86869131145613259100e-4),
    (2.96560571828504891230e-1, 1.48753612908506148525e-2),
    (1.78482653991729133580e0, 1.36929880922735805310e-1),
    (5.46378491116411436990e0, 5.99832206555887937690e-1),
    (6.65790464350110377720e0, 1.0),
)


@inlined
def _polynomials(
    pairs: tuple[tuple[float, float], ...], x: float, is_fused: bool
) -> tuple[float, float]:
    above, below = pairs[0]
    for k in range(1, len(pairs)):
        above = product_plus(above, x, pairs[k][0], is_fused)
        below = product_plus(below, x, pairs[k][1], is_fused)
    return above, below


@inlined
def _quantile(p: float, is_fused: bool) -> float:
    offset = p - 0.5
    if abs(offset) <= 0.425:
        margin = product_plus(-offset, offset, 0.180625, is_fused)
        above, below = _polynomials(_CENTRE, margin, is_fused)
        return offset * above / below
    if p == 1.0:  # the sum of two draws can round up to it
        return math.inf
    depth = math.sqrt(-c_log(min(p, 1.0 - p)))
    if depth <= 5.0:
        above, below = _polynomials(_TAIL, depth - 1.6, is_fused)
    else:
        above, below = _polynomials(_FAR_TAIL, depth - 5.0, is_fused)
    return math.copysign(above / below, offset)


@Kernel
def fill_normal(state: State, out: Floats, is_fused: bool) -> None:
    for i in range(len(out)):
        out[i] = _quantile(next_fine_uniform(state, integer(2**27)), is_fused)
