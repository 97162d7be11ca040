"""Prices of European options, as a parallel loop and as a kernel.

Usage: black_scholes.py [DEVICE]
"""

import math
import sys

import kin
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]

RATE, VOLATILITY = 0.02, 0.3
SQRT_HALF = math.sqrt(0.5)


@kin.jit
def normal_cdf(x: float) -> float:
    return 0.5 * math.erfc(-x * SQRT_HALF)


@kin.jit
def price(spot: float, strike: float, years: float) -> tuple[float, float]:
    """A call and a put. The loop and the kernel share it."""
    spread = VOLATILITY * math.sqrt(years)
    discounted = strike * math.exp(-RATE * years)
    d = math.log(spot / discounted) / spread + spread / 2
    call = spot * normal_cdf(d) - discounted * normal_cdf(d - spread)
    return call, call - spot + discounted


def price_all(spot: Array, strike: Array, years: Array, prices: Array) -> None:
    for i in kin.prange(len(spot)):
        prices[0, i], prices[1, i] = price(spot[i], strike[i], years[i])


@kin.kernel
def price_one(
    item: kin.Item, spot: Array, strike: Array, years: Array, prices: Array
) -> None:
    i = item.get_id(0)
    prices[0, i], prices[1, i] = price(spot[i], strike[i], years[i])


def with_loop(spot: Array, strike: Array, years: Array, device: str) -> Array:
    prices = np.empty((2, len(spot)), spot.dtype)
    kin.jit(price_all, hardware=device)(spot, strike, years, prices)
    return prices


def with_kernel(spot: Array, strike: Array, years: Array, device: str) -> Array:
    inputs = [kin.to_device(each, device) for each in (spot, strike, years)]
    prices = kin.to_device(np.empty((2, len(spot)), spot.dtype), device)
    kin.call_kernel(price_one, kin.Range(len(spot)), *inputs, prices)
    return kin.to_host(prices)


if __name__ == "__main__":
    options = np.array([100.0, 100.0]), np.array([90.0, 110.0]), np.array([1.0, 2.0])
    for method in (with_loop, with_kernel):
        print(method(*options, sys.argv[1] if sys.argv[1:] else "cpu"))
