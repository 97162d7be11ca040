"""The models in Inputs, in NumPy."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def transformer(x, *weights):
    *projections, gain, bias, up, down = weights
    q, k, v = ((x @ w).reshape(-1, 3, 16).swapaxes(0, 1) for w in projections)
    y = x + (softmax(q @ k.swapaxes(1, 2) / 4) @ v).swapaxes(0, 1).reshape(x.shape)
    y -= y.mean(-1, keepdims=True)
    y = y / np.sqrt(y.var(-1, keepdims=True) + 1e-5) * gain + bias
    return y + np.maximum(y @ up.T, 0) @ down


def convolve(x, weight, stride):
    padded = np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)])
    windows = sliding_window_view(padded, (3, 3), (2, 3))[:, :, ::stride, ::stride]
    return np.einsum("nchwij,fcij->nfhw", windows, weight)


def cnn(x, first, bias, second, head):
    x = np.maximum(convolve(x, first, 1) + bias[:, None, None], 0)
    x = x.reshape(2, 12, 10, 2, 10, 2).max((3, 5))
    return np.log(softmax(np.maximum(convolve(x, second, 2), 0).mean((2, 3)) @ head))


def make_arguments(model, tokens=300):
    shapes = {
        transformer: [(tokens, 48), *[(48, 48)] * 3, 48, 48, (80, 48), (80, 48)],
        cnn: [(2, 3, 20, 20), (12, 3, 3, 3), 12, (20, 12, 3, 3), (20, 10)],
    }
    numbers = np.random.default_rng(tokens)
    return [numbers.standard_normal(shape, np.float32) / 4 for shape in shapes[model]]
