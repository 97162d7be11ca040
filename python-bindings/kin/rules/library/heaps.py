"""`heapq`, which leaves a list in the order that Python's own would."""

from __future__ import annotations

import heapq

from kin.rules.library.definitions import Given, helper, serves
from kin.rules.objects.lists import is_list


@helper
def _rise(heap: Given, top: int, at: int, item: Given) -> None:
    """Puts `item` at `at`, or as far above that as it belongs, up to `top`."""
    while at > top and item < heap[(at - 1) >> 1]:
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at] = item


@helper
def _sink(heap: Given, top: int) -> None:
    """Most items belong near a leaf, so it goes to one, and then back."""
    item, at = heap[top], top
    while 2 * at + 1 < len(heap):
        child = 2 * at + 1
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[at] = heap[child]
        at = child
    _rise(heap, top, at, item)


@serves(heapq.heappush, is_list)
def _push(heap: Given, item: Given) -> None:
    heap.append(item)
    _rise(heap, 0, len(heap) - 1, heap[-1])


@serves(heapq.heapreplace, is_list)
def _replace(heap: Given, item: Given) -> Given:
    if not heap:
        raise IndexError("the heap is empty")
    least = heap[0]
    heap[0] = item
    _sink(heap, 0)
    return least


@serves(heapq.heappop, is_list)
def _pop(heap: Given) -> Given:
    last = heap.pop()
    return _replace(heap, last) if heap else last


@serves(heapq.heappushpop, is_list)
def _push_and_pop(heap: Given, item: Given) -> Given:
    return _replace(heap, item) if heap and heap[0] < item else item


@serves(heapq.heapify, is_list)
def _heapify(heap: Given) -> None:
    for top in range(len(heap) // 2 - 1, -1, -1):
        _sink(heap, top)
