"""Lloyd's algorithm for k-means, as parallel loops and as kernels.

Usage: kmeans.py [DEVICE]
"""

import math
import sys

import kin
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]
Integers = NDArray[np.int32]


@kin.jit
def find_nearest(point: Array, centres: Array) -> int:
    nearest, least = 0, point.dtype.type(math.inf)
    for c in range(len(centres)):
        distance = point.dtype.type(0)
        for d in range(len(point)):
            distance += (point[d] - centres[c, d]) ** 2
        if distance < least:
            nearest, least = c, distance
    return nearest


def iterate(points: Array, centres: Array, labels: Integers, steps: int) -> None:
    for _ in range(steps):
        for i in kin.prange(len(points)):
            labels[i] = find_nearest(points[i], centres)
        for c in kin.prange(len(centres)):
            for d in range(points.shape[1]):
                total, count = 0.0, 0
                for i in range(len(points)):
                    if labels[i] == c:
                        total += points[i, d]
                        count += 1
                if count:
                    centres[c, d] = total / count


@kin.kernel
def assign(
    item: kin.Item,
    points: Array,
    centres: Array,
    labels: Integers,
    sums: Array,
    counts: Integers,
) -> None:
    i = item.get_id(0)
    labels[i] = c = find_nearest(points[i], centres)
    kin.AtomicRef(counts, c).fetch_add(1)
    for d in range(points.shape[1]):
        kin.AtomicRef(sums, (c, d)).fetch_add(points[i, d])


@kin.kernel
def move(item: kin.Item, centres: Array, sums: Array, counts: Integers) -> None:
    """Also clears the sums, for the next step. A centre with no points stays."""
    c = item.get_id(0)
    if counts[c]:
        for d in range(centres.shape[1]):
            centres[c, d] = sums[c, d] / sums.dtype.type(counts[c])
    sums[c], counts[c] = 0, 0


def with_loop(
    points: Array, start: Array, steps: int, device: str
) -> tuple[Array, Integers]:
    centres, labels = start.copy(), np.zeros(len(points), np.int32)
    kin.jit(iterate, hardware=device)(points, centres, labels, steps)
    return centres, labels


def with_kernel(
    points: Array, start: Array, steps: int, device: str
) -> tuple[Array, Integers]:
    data, centres = kin.to_device(points, device), kin.to_device(start, device)
    labels = kin.to_device(np.zeros(len(points), np.int32), device)
    sums = kin.to_device(np.zeros_like(start), device)
    counts = kin.to_device(np.zeros(len(start), np.int32), device)
    for _ in range(steps):
        kin.call_kernel(
            assign, kin.Range(len(data)), data, centres, labels, sums, counts
        )
        kin.call_kernel(move, kin.Range(len(centres)), centres, sums, counts)
    return kin.to_host(centres), kin.to_host(labels)


if __name__ == "__main__":
    line = np.array([[0.0], [1.0], [2.0], [10.0], [12.0]])
    for method in (with_loop, with_kernel):
        print(*method(line, line[:2], 5, sys.argv[1] if sys.argv[1:] else "cpu"))
