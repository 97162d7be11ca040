"""The distance between each two points, as a parallel loop and as a kernel.

Usage: pairwise_distance.py [DEVICE]
"""

import math
import sys

import kin
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]

TILE = 16


def measure_all(x: Array, y: Array, distances: Array) -> None:
    for i in kin.prange(len(x)):
        for j in range(len(y)):
            total = x.dtype.type(0)
            for k in range(x.shape[1]):
                total += (x[i, k] - y[j, k]) ** 2
            distances[i, j] = math.sqrt(total)


@kin.kernel
def measure_tile(item: kin.NdItem, x: Array, y: Array, distances: Array) -> None:
    """A group loads each coordinate of its points once, and each item uses many."""
    group, dimensions = item.get_group(), x.shape[1]
    p, q = item.get_local_id(0), item.get_local_id(1)
    i, j = item.get_global_id(0), item.get_global_id(1)
    # The point of y that this item helps to load.
    loaded = group.get_group_id(1) * TILE + p
    x_tile = kin.GroupArray((TILE, TILE), x.dtype)
    y_tile = kin.GroupArray((TILE, TILE), y.dtype)

    total = x.dtype.type(0)
    for start in range(0, dimensions, TILE):
        k = start + q
        x_tile[p, q] = x[i, k] if i < len(x) and k < dimensions else 0
        y_tile[q, p] = y[loaded, k] if loaded < len(y) and k < dimensions else 0
        kin.group_barrier(group)
        for k in range(TILE):
            total += (x_tile[p, k] - y_tile[k, q]) ** 2
        kin.group_barrier(group)
    if i < len(x) and j < len(y):
        distances[i, j] = math.sqrt(total)


def with_loop(x: Array, y: Array, device: str) -> Array:
    distances = np.empty((len(x), len(y)), x.dtype)
    kin.jit(measure_all, hardware=device)(x, y, distances)
    return distances


def with_kernel(x: Array, y: Array, device: str) -> Array:
    distances = kin.to_device(np.empty((len(x), len(y)), x.dtype), device)
    whole_tiles = [math.ceil(size / TILE) * TILE for size in distances.shape]
    points = kin.to_device(x, device), kin.to_device(y, device)
    kin.call_kernel(
        measure_tile, kin.NdRange(whole_tiles, (TILE, TILE)), *points, distances
    )
    return kin.to_host(distances)


if __name__ == "__main__":
    corners = np.array([[0.0, 0.0], [3.0, 0.0], [3.0, 4.0]])
    for method in (with_loop, with_kernel):
        print(method(corners, corners, sys.argv[1] if sys.argv[1:] else "cpu"))
