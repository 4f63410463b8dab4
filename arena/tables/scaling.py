"""Finding grossly wrong values, and scaling by the rest."""

import numpy as np

from arena.arrays import Floats, Mask

# What loggers write for "no reading". However many there are, they must not set a column's scale.
_SENTINELS = (99.0, 99.9, 99.99, 999.0, 999.9, 999.99, 9999.0, 9999.9, 99999.0, 999999.0)
_FARTHEST = 6.0
_NORMAL_90 = 1.6449  # nine tenths of a normal sample lie within this many standard deviations


def gross_values(values: Floats, groups: list[Mask], threshold: float) -> Mask:
    """(n,) the values over `threshold` robust standard deviations from the median of each group (n,) of rows.

    Values equal to the median do not count towards the deviation, so that a sparse column keeps its others.
    Each class is a group, so that a rare class that lies far from the other is not lost.
    """
    gross, readings = np.ones(len(values), dtype=bool), ~np.isin(np.abs(values), _SENTINELS)
    judged = False
    for group in groups:
        sample = values[group & readings]
        if len(sample):
            median = np.median(sample)
            deviations = np.abs(sample[sample != median] - median)
            spread = np.quantile(deviations, 0.9, method="lower") / _NORMAL_90 if len(deviations) else 0.0
            gross &= np.abs(values - median) > (threshold * spread if spread else 0.0)
            judged |= spread > 0
    return gross & judged


def center_and_scale(values: Floats, centered: bool) -> tuple[float, float]:
    """What gives the inliers' `values` mean 0, if `centered`, and mean square 1.

    A rare category or a sparse column would then look like an outlier. So two-valued columns are scaled by half
    their range, and no other inlier ends up more than _FARTHEST out.
    """
    low, high = values.min(), values.max()
    size = max(-low, high)  # keeps squares of very large and very small units finite
    center = float(np.mean(values / size) * size) if centered else 0.0
    if centered and ((values == low) | (values == high)).all():
        return center, float(high / 2 - low / 2)
    spread = np.sqrt(np.mean(((values - center) / size) ** 2)) * size
    return center, float(max(spread, (high - center) / _FARTHEST, (center - low) / _FARTHEST))
