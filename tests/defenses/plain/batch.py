"""Plain references for the batch estimators, on SciPy and scikit-learn where they can be."""

import math

import numpy as np
from scipy import optimize, special, stats
from sklearn.linear_model import LinearRegression


def mean(points):
    return points.mean(axis=0)


def coordinate_median(points):
    return np.median(points, axis=0)


def trimmed_mean(points, epsilon):
    cut = math.ceil(round(2 * epsilon * len(points), 6))
    return stats.trim_mean(points, (cut + 0.25) / len(points))


def median_of_means(points, blocks):
    """For a sample that `blocks` divides."""
    return np.median(points.reshape(blocks, -1, points.shape[1]).mean(axis=1), axis=0)


def geometric_median(points):
    def distances(centre):
        norms = np.linalg.norm(centre - points, axis=1)
        return norms.sum(), ((centre - points) / norms[:, None]).sum(axis=0)

    return optimize.minimize(distances, points.mean(axis=0), jac=True, options={"gtol": 1e-10}).x


def top_direction(points, weights=None):
    values, vectors = np.linalg.eigh(np.atleast_2d(np.cov(points.T, aweights=weights, bias=True)))
    return values[-1], vectors[:, -1]


def filter_step(points, c, sigma, factor):
    variance, v = top_direction(points, c)
    if variance <= factor * sigma**2:
        return c
    tau = ((points - np.average(points, axis=0, weights=c)) @ v) ** 2
    return np.maximum(c * (1 - tau / tau[c > 0].max()), 0)


def filter_l2(points, sigma, factor):
    c = np.ones(len(points))
    while (lowered := filter_step(points, c, sigma, factor)) is not c:
        c = lowered
    return np.average(points, axis=0, weights=c)


def dimension_halving(points, width):
    median, dim = np.median(points, axis=0), points.shape[1]
    if dim == 1:
        return median
    distances = np.linalg.norm(points - median, axis=1)
    weights = np.exp(-(distances**2) / (width * np.median(distances) ** 2))
    vectors = np.linalg.eigh(np.cov(points.T, aweights=weights))[1]
    lower, upper = vectors[:, : dim - dim // 2], vectors[:, dim - dim // 2 :]
    damped = np.average(points, axis=0, weights=weights)
    return lower @ lower.T @ damped + upper @ dimension_halving(points @ upper, width)


def least_squares(x, y, _classification=False):
    return LinearRegression(fit_intercept=False).fit(x, y).coef_


def slopes(x, y, w, classification):
    return -y * special.expit(-y * (x @ w)) if classification else 2 * (x @ w - y)


def stationary_point(x, y, c, ridge, classification):
    penalty = ridge * np.average(x**2, axis=0, weights=c) * (0.25 if classification else 1)
    found = optimize.root(
        lambda w: (c * slopes(x, y, w, classification)) @ x + 2 * penalty * w, np.zeros(x.shape[1]), method="lm"
    )
    return found.x


def robust_so(x, y, classification, sigma, factor, ridge):
    c = np.ones(len(y))
    while True:
        w = stationary_point(x, y, c / c.max(), ridge, classification)
        before, c = c, filter_step(slopes(x, y, w, classification)[:, None] * x, c, sigma, factor)
        if c is before:
            return w


def sever(x, y, classification, share, passes, ridge):
    count = math.ceil(round(share * len(y) / passes, 6))
    for _ in range(passes):
        if count >= len(y):
            break
        w = stationary_point(x, y, np.ones(len(y)), ridge, classification)
        gradients = slopes(x, y, w, classification)[:, None] * x
        scores = ((gradients - gradients.mean(axis=0)) @ top_direction(gradients)[1]) ** 2
        kept = np.argsort(scores)[: len(y) - count]
        x, y = x[kept], y[kept]
    return stationary_point(x, y, np.ones(len(y)), ridge, classification)
