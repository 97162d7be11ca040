"""Statistics of samples, series and tables."""

import numpy as np

rng = np.random.default_rng(0)


def z_scores(table, limit=3.0):
    z = (table - table.mean(axis=0)) / table.std(axis=0, ddof=1)
    outliers = (np.abs(z) > limit).any(axis=1)
    return np.clip(z, -limit, limit), outliers.sum()


def rolling_mean(prices, window):
    returns = np.diff(np.log(prices))
    sums = np.cumsum(np.insert(returns, 0, 0.0))
    squares = np.cumsum(np.insert(returns**2, 0, 0.0))
    mean = (sums[window:] - sums[:-window]) / window
    variance = (squares[window:] - squares[:-window]) / window - mean**2
    return mean, np.sqrt(np.maximum(variance, 0) * 252)


def correlation(samples):
    """Pearson's matrix, with the mean in place of each missing value."""
    filled = np.where(np.isnan(samples), np.nanmean(samples, axis=0), samples)
    centred = filled - filled.mean(axis=0)
    covariance = centred.T @ centred / (len(samples) - 1)
    deviation = np.sqrt(np.diag(covariance))
    return covariance / np.outer(deviation, deviation)


def bootstrap(x, y, resamples):
    """The standard error and the 95% interval of a slope."""
    slopes = np.empty(len(resamples))
    for i, chosen in enumerate(resamples):
        xs, ys = x[chosen], y[chosen]
        dx = xs - xs.mean()
        slopes[i] = np.sum(dx * (ys - ys.mean())) / np.sum(dx**2)
    low, high = np.percentile(slopes, [2.5, 97.5])
    return slopes.std(), low, high


def weighted_quantiles(values, weights, quantiles):
    order = np.argsort(values)
    values, weights = values[order], weights[order]
    positions = np.cumsum(weights) - 0.5 * weights
    positions /= weights.sum()
    return np.interp(quantiles, positions, values)


def radial_profile(x, y, brightness, bins):
    radius = np.hypot(x - x.mean(), y - y.mean())
    counts, edges = np.histogram(radius, bins=bins, range=(0.0, 4.0))
    totals, _ = np.histogram(radius, bins=bins, range=(0.0, 4.0), weights=brightness)
    areas = np.pi * (edges[1:] ** 2 - edges[:-1] ** 2)
    return counts / areas, totals / np.maximum(counts, 1)


def least_squares(t, y, iterations=5):
    """Fits a trend and a cycle, reweighting by Huber's loss."""
    phase = 2 * np.pi * t
    design = np.column_stack([np.ones_like(t), t, t**2, np.sin(phase), np.cos(phase)])
    weights = np.ones(len(t))
    for _ in range(iterations):
        weighted = design * weights[:, None]
        beta = np.linalg.solve(weighted.T @ design, weighted.T @ y)
        residuals = np.abs(y - design @ beta)
        cutoff = 1.345 * np.median(residuals) / 0.6745
        weights = cutoff / np.maximum(residuals, cutoff)
    return beta


def make_samples():
    samples = rng.normal(size=(20_000, 60)) + rng.normal(size=(20_000, 1))
    samples[rng.random(samples.shape) < 0.02] = np.nan
    return (samples,)


def make_pairs(n=2000):
    x = rng.normal(size=n)
    return x, 2 * x + rng.normal(size=n), rng.integers(0, n, (600, n))


def make_series(n=100_000):
    t = np.linspace(0, 5, n)
    return t, 1 + t - 0.1 * t**2 + np.sin(2 * np.pi * t + 1) + rng.standard_t(3, n)


PROGRAMS = {
    z_scores: lambda: (rng.normal(5, 2, (50_000, 40)),),
    rolling_mean: lambda: (np.exp(np.cumsum(rng.normal(0, 0.001, 1_000_000))), 50),
    correlation: make_samples,
    bootstrap: make_pairs,
    weighted_quantiles: lambda: (*rng.random((2, 400_000)), np.linspace(0, 1, 21)),
    radial_profile: lambda: (*rng.normal(size=(2, 600_000)), rng.random(600_000), 64),
    least_squares: make_series,
}
