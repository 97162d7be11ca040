"""Filters of grey and colour images."""

import numpy as np

rng = np.random.default_rng(0)


def gaussian_blur(image, sigma):
    radius = int(3 * sigma + 0.5)
    offsets = np.arange(-radius, radius + 1)
    kernel = np.exp(-0.5 * (offsets / sigma) ** 2)
    kernel /= kernel.sum()

    height, width = image.shape
    padded = np.pad(image, radius, mode="reflect")
    rows = np.zeros((height + 2 * radius, width))
    for i, weight in enumerate(kernel):
        rows += weight * padded[:, i : i + width]
    blurred = np.zeros_like(image)
    for i, weight in enumerate(kernel):
        blurred += weight * rows[i : i + height]
    return blurred


def sobel(image):
    p = np.pad(image.astype(np.float32), 1, mode="edge")
    across = p[:, 2:] - p[:, :-2]
    down = p[2:] - p[:-2]
    gx = across[:-2] + 2 * across[1:-1] + across[2:]
    gy = down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]
    magnitude = np.sqrt(gx**2 + gy**2)
    return magnitude / magnitude.max(), np.arctan2(gy, gx)


def median_filter(image):
    padded = np.pad(image, 1, mode="edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3))
    return np.median(windows, axis=(2, 3)).astype(image.dtype)


def erode(mask):
    result = mask.copy()
    result[1:] &= mask[:-1]
    result[:-1] &= mask[1:]
    result[:, 1:] &= mask[:, :-1]
    result[:, :-1] &= mask[:, 1:]
    return result


def erosion_depth(image, threshold):
    """How many erosions each bright pixel survives."""
    mask = image > threshold
    mask[[0, -1], :] = False
    depth = np.zeros(image.shape, dtype=np.int32)
    while mask.any():
        depth += mask
        mask = erode(mask)
    return depth


def rgb_to_hsv(image):
    rgb = image / 255.0
    r, g, b = rgb[..., 0], rgb[..., 1], rgb[..., 2]
    value = rgb.max(axis=-1)
    chroma = value - rgb.min(axis=-1)
    safe = np.where(chroma == 0, 1.0, chroma)
    hue = np.where(
        value == r,
        (g - b) / safe,
        np.where(value == g, 2 + (b - r) / safe, 4 + (r - g) / safe),
    )
    hue = (hue / 6) % 1.0
    saturation = chroma / np.maximum(value, 1e-12)
    return np.stack([hue, saturation, value], axis=-1)


def equalize(image):
    counts = np.bincount(image.ravel(), minlength=256)
    cdf = counts.cumsum()
    lowest = cdf[cdf > 0].min()
    table = np.round((cdf - lowest) / (image.size - lowest) * 255)
    return table.clip(0, 255).astype(np.uint8)[image]


def make_grey(height, width):
    y, x = np.ogrid[:height, :width]
    waves = 120 + 60 * np.sin(x / 37) * np.cos(y / 29)
    return (waves + rng.uniform(-8, 8, (height, width))).astype(np.uint8)


PROGRAMS = {
    gaussian_blur: lambda: (rng.random((720, 960)), 2.0),
    sobel: lambda: (make_grey(1080, 1920),),
    median_filter: lambda: (make_grey(480, 640),),
    erosion_depth: lambda: (make_grey(1080, 1920), 130),
    rgb_to_hsv: lambda: (rng.integers(0, 256, (480, 640, 3), np.uint8),),
    equalize: lambda: (make_grey(1500, 2000),),
}
