"""Programs as JAX's users write them."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from numpy.typing import NDArray

Array = Any


def encoder(x: Array, *weights: Array) -> Array:
    wq, wk, wv, wo, w1, w2, gain, bias = weights

    def normalize(y: Array) -> Array:
        centered = y - y.mean(-1, keepdims=True)
        return centered * lax.rsqrt(y.var(-1, keepdims=True) + 1e-5) * gain + bias

    q, k, v = ((x @ w).reshape(*x.shape[:2], 4, -1) for w in (wq, wk, wv))
    scores = jax.nn.softmax(jnp.einsum("bqhd,bkhd->bhqk", q, k) / 8)
    x = normalize(x + jnp.einsum("bhqk,bkhd->bqhd", scores, v).reshape(x.shape) @ wo)
    return normalize(x + jax.nn.gelu(x @ w1) @ w2)


def cnn(x: Array, w1: Array, w2: Array, w3: Array, head: Array) -> Array:
    def convolve(y: Array, w: Array, stride: int) -> Array:
        layout = ("NHWC", "HWIO", "NHWC")
        return jax.nn.relu(
            lax.conv_general_dilated(y, w, [stride] * 2, "SAME", None, None, layout)
        )

    window = (1, 2, 2, 1)
    x = lax.reduce_window(
        convolve(x, w1, 1), -jnp.inf, lax.max, window, window, "VALID"
    )
    x = convolve(convolve(x, w2, 1), w3, 2)
    return jax.nn.log_softmax(x.mean((1, 2)) @ head)


def training(x: Array, y: Array, *weights: Array) -> Array:
    def loss(p: Array) -> Array:
        return jnp.mean((jnp.tanh(x @ p[0]) @ p[1] - y) ** 2)

    def descend(_: Array, p: Array) -> Array:
        return jax.tree.map(lambda w, g: w - 0.01 * g, p, jax.grad(loss)(p))

    return lax.fori_loop(0, 20, descend, weights)[0]


def stencil(grid: Array) -> Array:
    def relax(_: Array, u: Array) -> Array:
        mean = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
        return u.at[1:-1, 1:-1].set(mean)

    return lax.fori_loop(0, 50, relax, grid)


SHAPES: dict[Callable[..., Array], list[tuple[int, ...]]] = {
    encoder: [
        (4, 128, 256),
        *[(256, 256)] * 4,
        (256, 1024),
        (1024, 256),
        (256,),
        (256,),
    ],
    cnn: [(8, 64, 64, 3), (3, 3, 3, 32), (3, 3, 32, 64), (3, 3, 64, 128), (128, 10)],
    training: [(256, 128), (256, 10), (128, 256), (256, 10)],
    stencil: [(512, 512)],
}


def load(name: str) -> tuple[Any, list[NDArray[Any]]]:
    """The jitted function, and its data and weights."""
    function = next(each for each in SHAPES if each.__name__ == name)
    numbers = np.random.default_rng(0)
    data, *weights = (numbers.standard_normal(s, np.float32) for s in SHAPES[function])
    return jax.jit(function), [data, *(w / 16 for w in weights)]
