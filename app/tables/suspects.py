"""Numbers among scores that are probably not scores. One of them can turn a correlation around."""

import numpy as np
from numpy.typing import NDArray

from .codes import USUAL_CODES

Values = NDArray[np.float64]


def find_suspects(values: Values, classes: bool) -> Values:
    """The different values that look like codes or slips. Codes are all that `classes` can have."""
    if len(distinct := np.unique(values)) < 3:
        return distinct[:0]
    for found in (_usual_codes(distinct), _off_the_scale(values, distinct)):
        if len(found):
            return found
    return distinct[:0] if classes else np.append(_wild(values), -_wild(-values))


def _usual_codes(distinct: Values) -> Values:
    coded = np.isin(distinct, USUAL_CODES)
    if len(others := distinct[~coded]) < 2:
        return others[:0]
    low, high = others[0], others[-1]
    far = (distinct < (0 if low >= 0 else 2 * low - high)) | (distinct > 2 * high - low)
    return np.asarray(distinct[coded & far])


def _off_the_scale(values: Values, distinct: Values) -> Values:
    """-1 below a scale with no other negative value, or 7 to 9 past a gap above a short one."""
    if (distinct % 1).any():
        return distinct[:0]
    if distinct[0] == -1 and distinct[-1] > 1:
        return distinct[:1]
    steps = int(np.argmax(np.diff(distinct, append=np.inf) > 1)) + 1
    scale, beyond = distinct[:steps], distinct[steps:]
    # Counts also have gaps, but they start at 0 and thin out first.
    rated = scale[0] == 1 or (scale[0] == 0 and np.mean(values == scale[-1]) >= 0.1)
    coded = rated and steps > 1 and np.isin(beyond, [7, 8, 9]).all() and 9 in beyond
    return beyond if coded else beyond[:0]


def _wild(values: Values) -> Values:
    """A few values past a gap of four times the range of the rest, unless the rest is skewed."""
    values = np.sort(values)
    for cut in range(int(0.8 * len(values)), len(values)):
        low, high, next_one = values[0], values[cut - 1], values[cut]
        if high == low or next_one - high <= 4 * (high - low):
            continue
        if low >= 0 and values[cut // 2] - low < 0.25 * (
            high - low
        ):  # such as income, or sick days
            logs = np.log(np.array([low, high, next_one]) + values[values > 0][0])
            if logs[2] - logs[1] <= 1.5 * (logs[1] - logs[0]):
                continue
        return np.unique(values[cut:])
    return values[:0]
