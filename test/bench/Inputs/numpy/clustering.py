"""Distances between points, and the groups that they fall into."""

import numpy as np

rng = np.random.default_rng(0)


def k_means(points, k, iterations):
    centres = points[:k].copy()
    for _ in range(iterations):
        distances = ((points[:, None, :] - centres[None, :, :]) ** 2).sum(axis=2)
        labels = distances.argmin(axis=1)
        for j in range(k):
            members = points[labels == j]
            if len(members) > 0:
                centres[j] = members.mean(axis=0)
    return centres, labels


def pairwise_distances(latitude, longitude):
    """Kilometres along great circles."""
    phi, lam = np.radians(latitude), np.radians(longitude)
    half_chord = (
        np.sin((phi[:, None] - phi) / 2) ** 2
        + np.cos(phi[:, None]) * np.cos(phi) * np.sin((lam[:, None] - lam) / 2) ** 2
    )
    return 2 * 6371.0 * np.arcsin(np.sqrt(half_chord))


def nearest_neighbours(train, labels, test, k):
    distances = (
        np.sum(test**2, axis=1)[:, np.newaxis]
        - 2 * np.dot(test, train.T)
        + np.sum(train**2, axis=1)
    )
    nearest = np.argpartition(distances, k, axis=1)[:, :k]
    votes = labels[nearest][:, :, np.newaxis] == np.arange(labels.max() + 1)
    return votes.sum(axis=1).argmax(axis=1)


def gaussian_mixture(x, k, iterations):
    """Expectation-maximisation, with a full covariance for each component."""
    n, d = x.shape
    means = x[:k].copy()
    covariances = np.tile(np.cov(x.T), (k, 1, 1))
    weights = np.full(k, 1 / k)
    for _ in range(iterations):
        log_p = np.empty((n, k))
        for j in range(k):
            diff = x - means[j]
            distance = np.sum(diff @ np.linalg.inv(covariances[j]) * diff, axis=1)
            scale = d * np.log(2 * np.pi) + np.log(np.linalg.det(covariances[j]))
            log_p[:, j] = np.log(weights[j]) - 0.5 * (distance + scale)
        shares = np.exp(log_p - log_p.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)

        totals = shares.sum(axis=0)
        weights = totals / n
        means = shares.T @ x / totals[:, None]
        for j in range(k):
            diff = x - means[j]
            covariances[j] = (shares[:, j] * diff.T) @ diff / totals[j]
            covariances[j] += 1e-6 * np.eye(d)
    return weights, means, covariances


def make_blobs(count, dimensions, groups):
    labels = rng.integers(0, groups, count)
    centres = rng.normal(0, 2, (groups, dimensions))
    return centres[labels] + rng.normal(size=(count, dimensions)), labels


PROGRAMS = {
    k_means: lambda: (make_blobs(8000, 8, 10)[0], 10, 6),
    pairwise_distances: lambda: (rng.uniform(35, 60, 900), rng.uniform(-10, 30, 900)),
    nearest_neighbours: lambda: (*make_blobs(4000, 16, 5), rng.random((500, 16)), 7),
    gaussian_mixture: lambda: (make_blobs(6000, 4, 5)[0], 5, 8),
}
