"""Student's t distribution, by the approximation of Wallace (1959, Annals of Mathematical
Statistics 30). A t with ν degrees of freedom is as extreme as the normal deviate

    z = (8ν + 1) / (8ν + 3) × √(ν log(1 + t²/ν))

Its 95% point is right to half a percent from 5 degrees of freedom, and too wide below that.
Importing scipy for the exact one would add a tenth to the time of a small study.
"""

import math

from .summaries import Z95


def t_quantile(df: float) -> float:
    """The t that 2.5% exceed."""
    root = Z95 * (8 * df + 3) / (8 * df + 1)
    return math.sqrt(df * math.expm1(root**2 / df))


def upper_tail(t: float, df: float) -> float:
    """The probability of exceeding t."""
    z = (8 * df + 1) / (8 * df + 3) * math.sqrt(df * math.log1p(t**2 / df))
    return math.erfc(math.copysign(z, t) / math.sqrt(2)) / 2
