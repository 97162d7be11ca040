"""Classifies points by a vote of their K nearest neighbours, as a loop and a kernel.

Usage: nearest_neighbours.py [DEVICE]
"""

import math
import sys

import kin
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]
Integers = NDArray[np.int64]

K = 5


@kin.jit
def classify(
    point: Array, known: Array, labels: Integers, distances: Array, votes: Integers
) -> int:
    """Keeps the K nearest, in order, in `distances` and `votes`."""
    distances[:], votes[:] = math.inf, -1
    for j in range(len(known)):
        distance = point.dtype.type(0)
        for d in range(len(point)):
            distance += (point[d] - known[j, d]) ** 2
        if distance < distances[K - 1]:
            place = K - 1
            while place > 0 and distance < distances[place - 1]:
                distances[place], votes[place] = distances[place - 1], votes[place - 1]
                place -= 1
            distances[place], votes[place] = distance, labels[j]

    # Of labels that tie, that of the nearer neighbour wins.
    winner, most = votes[0], 0
    for label in votes:
        count = 0
        for other in votes:
            count += other == label
        if count > most:
            winner, most = label, count
    return int(winner)


def classify_all(
    points: Array,
    known: Array,
    labels: Integers,
    distances: Array,
    votes: Integers,
    answers: Integers,
) -> None:
    for i in kin.prange(len(points)):
        answers[i] = classify(points[i], known, labels, distances[i], votes[i])


@kin.kernel
def classify_one(
    item: kin.Item, points: Array, known: Array, labels: Integers, answers: Integers
) -> None:
    i = item.get_id(0)
    distances = kin.PrivateArray(K, points.dtype)
    votes = kin.PrivateArray(K, labels.dtype)
    answers[i] = classify(points[i], known, labels, distances, votes)


def with_loop(points: Array, known: Array, labels: Integers, device: str) -> Integers:
    # A device has no heap, so each iteration gets a row to work in.
    rows = (len(points), K)
    scratch = np.empty(rows, points.dtype), np.empty(rows, labels.dtype)
    answers = np.empty(len(points), labels.dtype)
    kin.jit(classify_all, hardware=device)(points, known, labels, *scratch, answers)
    return answers


def with_kernel(points: Array, known: Array, labels: Integers, device: str) -> Integers:
    inputs = [kin.to_device(each, device) for each in (points, known, labels)]
    answers = kin.to_device(np.empty(len(points), labels.dtype), device)
    kin.call_kernel(classify_one, kin.Range(len(points)), *inputs, answers)
    return kin.to_host(answers)


if __name__ == "__main__":
    line = np.arange(10.0).reshape(10, 1)
    problem = np.array([[1.2], [7.7]]), line, np.arange(10) // 5
    for method in (with_loop, with_kernel):
        print(method(*problem, sys.argv[1] if sys.argv[1:] else "cpu"))
