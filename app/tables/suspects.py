"""Numbers among scores that are probably not scores. One of them can turn a correlation around."""

import numpy as np
from numpy.typing import NDArray

from .codes import USUAL_CODES

Values = NDArray[np.float64]

_FEWEST_DISTINCT = 3  # two values are a yes and a no, however they are coded
# Surveys give 7, 8 and 9 to answers such as "refused". Without a 9, they may well be scores.
_SINGLE_DIGIT_CODES = [7, 8, 9]
_NO_ANSWER = 9
_LEAST_SHARE_AT_TOP = 0.1  # a rating's top point is in use, whereas a count thins out
_LEAST_SHARE_OF_SOUND = 0.8  # slips are few; more than a fifth are a group of people
_WILD_GAP = 4  # times the range of the rest; a symmetric outcome all but never has such a gap
_SKEWED_MEDIAN = 0.25  # of the way up the range: below it, an amount has a long tail
_WILD_LOG_GAP = 1.5  # times the range of the rest's logarithms, which a long tail stays within


def find_suspects(values: Values, classes: bool) -> Values:
    """The different values that look like codes or slips. Codes are all that `classes` can have."""
    distinct = np.unique(values)
    if len(distinct) < _FEWEST_DISTINCT:
        return _none()
    codes = _usual_codes(distinct)
    if not len(codes):
        codes = _off_the_scale(values, distinct)
    if len(codes) or classes:
        return codes
    too_high = _wildly_high(values)
    too_low = -_wildly_high(-values)
    return np.append(too_high, too_low)


def _none() -> Values:
    return np.empty(0)


def _usual_codes(distinct: Values) -> Values:
    """Codes such as -99 or 999 that lie far from the other values, which run from low to high.

    Far is above high + (high - low) or below low - (high - low). If no other value is negative,
    any negative code is far.
    """
    is_code = np.isin(distinct, USUAL_CODES)
    scores = distinct[~is_code]
    if len(scores) < 2:  # they have no range
        return _none()
    low = scores[0]
    high = scores[-1]
    floor = 0 if low >= 0 else 2 * low - high
    ceiling = 2 * high - low
    is_far = (distinct < floor) | (distinct > ceiling)
    return np.asarray(distinct[is_code & is_far])


def _off_the_scale(values: Values, distinct: Values) -> Values:
    """-1 below a scale with no other negative value, or 7 to 9 past a gap above a short one."""
    has_fractions = (distinct % 1).any()
    if has_fractions:
        return _none()
    if distinct[0] == -1 and distinct[-1] > 1:  # -1, 0 and 1 are a scale of their own
        return distinct[:1]

    gap_follows = np.diff(distinct, append=np.inf) > 1
    points = int(np.argmax(gap_follows)) + 1
    scale = distinct[:points]
    beyond = distinct[points:]
    are_codes = np.isin(beyond, _SINGLE_DIGIT_CODES).all() and _NO_ANSWER in beyond
    return beyond if are_codes and _is_rating(values, scale) else _none()


def _is_rating(values: Values, scale: Values) -> bool:
    """Counts also have gaps, but they start at 0 and thin out first."""
    if len(scale) < 2:
        return False
    if scale[0] == 0:
        return bool(np.mean(values == scale[-1]) >= _LEAST_SHARE_AT_TOP)
    return bool(scale[0] == 1)


def _wildly_high(values: Values) -> Values:
    """The few values above the first gap that is far wider than the range of those below it.

    With those below running from low to high, that is: next - high > _WILD_GAP * (high - low).
    """
    values = np.sort(values)
    for cut in range(int(_LEAST_SHARE_OF_SOUND * len(values)), len(values)):
        low = values[0]
        high = values[cut - 1]
        gap = values[cut] - high
        if high > low and gap > _WILD_GAP * (high - low) and not _is_long_tail(values, cut):
            return np.unique(values[cut:])
    return _none()


def _is_long_tail(ordered: Values, cut: int) -> bool:
    """Whether the gap below `ordered[cut]` is usual for a skewed amount, such as income.

    It is judged on the scale log(x + c), where c, the least positive value, allows for zeros.
    """
    low = ordered[0]
    median = ordered[cut // 2]
    high = ordered[cut - 1]
    is_skewed = low >= 0 and median - low < _SKEWED_MEDIAN * (high - low)
    if not is_skewed:
        return False
    c = ordered[ordered > 0][0]
    log_low, log_high, log_next = np.log(np.array([low, high, ordered[cut]]) + c)
    return bool(log_next - log_high <= _WILD_LOG_GAP * (log_high - log_low))
