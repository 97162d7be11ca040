"""Prices options with the example, and with the textbook's formulas."""

import subprocess
import sys

import numpy as np
from scipy.special import ndtr

# Enough for several threads, and no multiple of a vector's length.
COUNT = 200_003
RATE, VOLATILITY = 0.02, 0.3

random = np.random.default_rng(0)
spot = random.uniform(5, 30, COUNT)
strike = random.uniform(1, 100, COUNT)
years = random.uniform(0.25, 10, COUNT)
for name, array in {"spot": spot, "strike": strike, "years": years}.items():
    np.save(f"{name}.npy", array)

inputs = ["spot.npy", "strike.npy", "years.npy", RATE, VOLATILITY]
command = ["kin-run", sys.argv[1], *(f"--input={value}" for value in inputs)]
subprocess.run([*command, "--output=call.npy", "--output=put.npy"], check=True)

deviation = VOLATILITY * np.sqrt(years)
d1 = (np.log(spot / strike) + (RATE + VOLATILITY**2 / 2) * years) / deviation
d2 = d1 - deviation
present = strike * np.exp(-RATE * years)
call = spot * ndtr(d1) - present * ndtr(d2)
put = present * ndtr(-d2) - spot * ndtr(-d1)
np.testing.assert_allclose(np.load("call.npy"), call, rtol=0, atol=1e-12, strict=True)
np.testing.assert_allclose(np.load("put.npy"), put, rtol=0, atol=1e-12, strict=True)
