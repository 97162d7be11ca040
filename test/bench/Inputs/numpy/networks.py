"""Small neural networks, in single precision."""

import numpy as np

rng = np.random.default_rng(0)


def softmax(x, axis=-1):
    e = np.exp(x - np.max(x, axis=axis, keepdims=True))
    return e / np.sum(e, axis=axis, keepdims=True)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def training_step(x, labels, w1, b1, w2, b2):
    """A step of gradient descent on a perceptron with one hidden layer."""
    n, rate = x.shape[0], 0.1
    hidden = np.maximum(0, x @ w1 + b1)
    probabilities = softmax(hidden @ w2 + b2)
    loss = -np.mean(np.log(probabilities[np.arange(n), labels]))

    d_scores = probabilities.copy()
    d_scores[np.arange(n), labels] -= 1
    d_scores /= n
    d_hidden = d_scores @ w2.T
    d_hidden[hidden <= 0] = 0

    w2 -= rate * (hidden.T @ d_scores)
    b2 -= rate * d_scores.sum(axis=0)
    w1 -= rate * (x.T @ d_hidden)
    b1 -= rate * d_hidden.sum(axis=0)
    return loss, w1, b1, w2, b2


def split_heads(x, heads):
    batch, length, width = x.shape
    return x.reshape(batch, length, heads, width // heads).transpose(0, 2, 1, 3)


def attention(x, w_qkv, w_out, heads):
    """Causal self-attention."""
    batch, length, width = x.shape
    q, k, v = np.split(x @ w_qkv, 3, axis=-1)
    q, k, v = split_heads(q, heads), split_heads(k, heads), split_heads(v, heads)
    scores = q @ k.swapaxes(-1, -2) / (width // heads) ** 0.5
    visible = np.tril(np.ones((length, length), dtype=bool))
    mixed = softmax(np.where(visible, scores, -1e9)) @ v
    return mixed.transpose(0, 2, 1, 3).reshape(batch, length, width) @ w_out


def layer_norm(x, gain, bias, upstream, eps=1e-5):
    """The layer's output, and the gradients of its input, gain and bias."""
    scale = 1 / np.sqrt(x.var(axis=-1, keepdims=True) + eps)
    normal = (x - x.mean(axis=-1, keepdims=True)) * scale
    d_normal = upstream * gain
    dx = scale * (
        d_normal
        - d_normal.mean(axis=-1, keepdims=True)
        - normal * (d_normal * normal).mean(axis=-1, keepdims=True)
    )
    d_gain = (upstream * normal).sum(axis=(0, 1))
    return gain * normal + bias, dx, d_gain, upstream.sum(axis=(0, 1))


def recurrent(tokens, embedding, w, b):
    """The hidden states of a long short-term memory."""
    batch, length = tokens.shape
    size = len(b) // 4
    h = np.zeros((batch, size), dtype=w.dtype)
    c = np.zeros_like(h)
    states = np.empty((length, batch, size), dtype=w.dtype)
    for t in range(length):
        z = np.concatenate([embedding[tokens[:, t]], h], axis=1) @ w + b
        keep, write, show = np.split(sigmoid(z[:, : 3 * size]), 3, axis=1)
        c = keep * c + write * np.tanh(z[:, 3 * size :])
        h = show * np.tanh(c)
        states[t] = h
    return states


def normal(*shape, scale=1.0):
    return rng.normal(0, scale, shape).astype(np.float32)


def layer(inputs, outputs):
    return normal(inputs, outputs, scale=inputs**-0.5), normal(outputs, scale=0.1)


def make_batch(n=4096):
    return normal(n, 256), rng.integers(0, 10, n), *layer(256, 128), *layer(128, 10)


def make_activations(shape=(16, 128, 768)):
    return normal(*shape), normal(shape[-1]), normal(shape[-1]), normal(*shape)


def make_text():
    return rng.integers(0, 1000, (16, 300)), normal(1000, 32), *layer(32 + 64, 4 * 64)


PROGRAMS = {
    training_step: make_batch,
    attention: lambda: (normal(8, 192, 128), layer(128, 384)[0], layer(128, 128)[0], 4),
    layer_norm: make_activations,
    recurrent: make_text,
}
