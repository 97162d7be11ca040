"""Fields, particles and random paths, stepped through time."""

import numpy as np

rng = np.random.default_rng(0)


def heat(initial, conductivity, dt, steps):
    """Diffusion through an uneven plate, heated at one edge and insulated at two."""
    u = initial.copy()
    kx = 0.5 * (conductivity[1:-1, 1:] + conductivity[1:-1, :-1])
    ky = 0.5 * (conductivity[1:, 1:-1] + conductivity[:-1, 1:-1])
    for _ in range(steps):
        flux_x = kx * np.diff(u[1:-1, :], axis=1)
        flux_y = ky * np.diff(u[:, 1:-1], axis=0)
        u[1:-1, 1:-1] += dt * (np.diff(flux_x, axis=1) + np.diff(flux_y, axis=0))
        u[0, :] = 100.0
        u[:, 0] = u[:, 1]
        u[:, -1] = u[:, -2]
    return u


def laplacian(u):
    return (
        np.roll(u, 1, axis=0)
        + np.roll(u, -1, axis=0)
        + np.roll(u, 1, axis=1)
        + np.roll(u, -1, axis=1)
        - 4 * u
    )


def wave(speed, steps, dt=0.3):
    n = speed.shape[0]
    x, y = np.meshgrid(np.linspace(-1, 1, n), np.linspace(-1, 1, n))
    u = np.exp(-80 * (x**2 + y**2))
    previous = u.copy()
    energy = np.zeros(steps)
    for step in range(steps):
        u, previous = 2 * u - previous + (speed * dt) ** 2 * laplacian(u), u
        energy[step] = 0.5 * np.sum(((u - previous) / dt) ** 2)
    return u, energy


def life(board, generations):
    for _ in range(generations):
        neighbours = sum(
            np.roll(board, (i, j), axis=(0, 1))
            for i in (-1, 0, 1)
            for j in (-1, 0, 1)
            if (i, j) != (0, 0)
        )
        board = ((neighbours == 3) | (board == 1) & (neighbours == 2)).astype(np.uint8)
    return board


def pair_forces(positions, box, cutoff=2.5):
    delta = positions[:, np.newaxis, :] - positions[np.newaxis, :, :]
    delta -= box * np.round(delta / box)
    r2 = np.sum(delta**2, axis=-1)
    np.fill_diagonal(r2, np.inf)
    inverse6 = np.where(r2 < cutoff**2, 1 / r2**3, 0.0)
    strength = 24 * inverse6 * (2 * inverse6 - 1) / r2
    potential = 2 * np.sum(inverse6 * (inverse6 - 1))
    return np.sum(strength[:, :, np.newaxis] * delta, axis=1), potential


def lennard_jones(positions, velocities, box, dt, steps):
    forces, potential = pair_forces(positions, box)
    for _ in range(steps):
        velocities += 0.5 * dt * forces
        positions = (positions + dt * velocities) % box
        forces, potential = pair_forces(positions, box)
        velocities += 0.5 * dt * forces
    return positions, potential + 0.5 * np.sum(velocities**2)


def boids(positions, velocities, steps, sight=0.15, top_speed=0.02):
    for _ in range(steps):
        offsets = positions[None, :, :] - positions[:, None, :]
        distances = np.linalg.norm(offsets, axis=2)
        near = (distances < sight) & (distances > 0)
        count = np.maximum(near.sum(axis=1, keepdims=True), 1)
        cohesion = (offsets * near[..., None]).sum(axis=1) / count
        alignment = near @ velocities / count - velocities
        separation = -(offsets * (distances < sight / 4)[..., None]).sum(axis=1)
        velocities += 0.01 * cohesion + 0.1 * alignment + 0.05 * separation

        speeds = np.linalg.norm(velocities, axis=1)
        fast = speeds > top_speed
        velocities[fast] *= top_speed / speeds[fast, None]
        positions += velocities
        velocities[(positions < 0) | (positions > 1)] *= -1
    return positions, velocities


def monte_carlo(normals, spot, strike, barrier, rate, volatility):
    """The price and its error for an Asian call that a barrier knocks out."""
    paths, steps = normals.shape
    dt = 1.0 / steps
    increments = (rate - 0.5 * volatility**2) * dt + volatility * np.sqrt(dt) * normals
    prices = spot * np.exp(np.cumsum(increments, axis=1))
    payoff = np.maximum(prices.mean(axis=1) - strike, 0)
    payoff[prices.max(axis=1) >= barrier] = 0
    payoff *= np.exp(-rate)
    return payoff.mean(), payoff.std() / np.sqrt(paths)


def spin_rate(omega, inertia):
    return np.cross(inertia * omega, omega) / inertia


def rigid_body(omega, inertia, dt, steps):
    """Euler's equations, by the classical Runge-Kutta method."""
    history = np.empty((steps, 3))
    for i in range(steps):
        k1 = spin_rate(omega, inertia)
        k2 = spin_rate(omega + 0.5 * dt * k1, inertia)
        k3 = spin_rate(omega + 0.5 * dt * k2, inertia)
        k4 = spin_rate(omega + dt * k3, inertia)
        omega = omega + dt / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
        history[i] = omega
    return history


def make_crystal(side=6, spacing=1.15):
    sites = np.indices((side, side, side)).reshape(3, -1).T.copy() * spacing
    positions = sites + rng.normal(0, 0.02, sites.shape)
    return positions, rng.normal(size=sites.shape), side * spacing, 0.002, 10


PROGRAMS = {
    heat: lambda: (*rng.random((2, 300, 300)), 0.2, 50),
    wave: lambda: (rng.uniform(0.8, 1.2, (256, 256)), 60),
    life: lambda: (rng.integers(0, 2, (512, 512), np.uint8), 60),
    lennard_jones: make_crystal,
    boids: lambda: (rng.random((250, 2)), rng.normal(0, 0.01, (250, 2)), 6),
    monte_carlo: lambda: (rng.normal(size=(8000, 252)), 100.0, 95.0, 140.0, 0.03, 0.2),
    rigid_body: lambda: (rng.random(3), np.array([1.0, 2.0, 3.0]), 0.01, 500),
}
