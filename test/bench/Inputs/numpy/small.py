"""An expression so small that any cost of making its arrays would dominate."""

import numpy as np

rng = np.random.default_rng(0)


def small_arrays(position, velocities, wind, dt):
    for velocity in velocities:
        position = position + dt * (velocity - wind)
    return position


PROGRAMS = {
    small_arrays: lambda: (np.zeros(3), rng.random((1000, 3)), rng.random(3), 0.01),
}
