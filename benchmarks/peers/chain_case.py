"""The posterior of chain_case.json in NumPy, and the estimator of reion's `autocorrelation_time`.

A log-normal curve of (a, mu, sigma) on 300 bins, and x_hii, feed an ELU network with seeded
weights. It gives log10 of eight bands, which are measured at the truth. The priors are a box.
"""

import itertools
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]

CASE = json.loads((Path(__file__).parents[1] / "chain_case.json").read_text())


def uniforms(seed: int, stream: int, count: int) -> Doubles:
    """The first numbers of reion's `RandomStream(seed, stream).uniform()`: Philox4x32-10."""
    mask = 0xFFFFFFFF
    a: NDArray[Any] = np.arange(count, dtype=np.uint64)
    b, c, d = (np.full_like(a, word) for word in (0, stream, 0))
    for turn in range(10):
        first, second = 0xD2511F53 * a, 0xCD9E8D57 * c
        low, high = (seed + turn * 0x9E3779B9) & mask, (turn * 0xBB67AE85) & mask
        a, b, c, d = (second >> 32) ^ b ^ low, second & mask, (first >> 32) ^ d ^ high, first & mask
    return np.asarray(((a << 32 | b) >> 11) * 2.0**-53)


def seeded(shape: tuple[int, ...], stream: int, bound: float) -> NDArray[np.float32]:
    values = uniforms(CASE["seed"], stream, int(np.prod(shape))).reshape(shape)
    return (bound * (2 * values - 1)).astype(np.float32)


class Posterior:
    """Takes one point, or an array with a point in each row."""

    def __init__(self) -> None:
        self.layers = [
            (
                seeded((n, m), 2 * k, (6 / m) ** 0.5).T.copy(),
                seeded((n,), 2 * k + 1, (6 / m) ** 0.5),
            )
            for k, (m, n) in enumerate(itertools.pairwise(CASE["widths"]))
        ]
        self.ln_r = np.linspace(0, CASE["ln_r_max"], CASE["widths"][0] - 1, dtype=np.float32)
        self.low, self.high, self.measured = (np.array(CASE[k]) for k in ("low", "high", "bands"))
        self.errors = CASE["relative_error"] * self.measured

    def bands(self, points: Doubles) -> NDArray[np.float32]:
        p = points.astype(np.float32)
        curve = p[..., :1] * np.exp(-0.5 * ((self.ln_r - p[..., 1:2]) / p[..., 2:3]) ** 2)
        x = np.concatenate([curve, CASE["x_hii_gain"] * (p[..., 3:] - 0.5)], axis=-1)
        for weight, bias in self.layers[:-1]:
            x = x @ weight + bias
            x = np.maximum(x, np.exp(np.minimum(x, 0)) - 1)  # ELU, quicker than with np.where.
        weight, bias = self.layers[-1]
        return np.asarray(10 ** (x @ weight + bias))

    def log_likelihood(self, points: Doubles) -> Doubles:
        residuals = (self.bands(points) - self.measured) / self.errors
        return np.asarray(-0.5 * (residuals**2).sum(axis=-1))

    def of_one(self, point: Doubles) -> float:
        inside = ((point >= self.low) & (point <= self.high)).all()
        return float(self.log_likelihood(point)) if inside else -np.inf

    def of_many(self, points: Doubles) -> Doubles:
        inside = ((points >= self.low) & (points <= self.high)).all(axis=1)
        values = np.full(len(points), -np.inf)
        values[inside] = self.log_likelihood(points[inside])
        return values


def start() -> Doubles:
    shape = CASE["walkers"], len(CASE["truth"])
    offsets = seeded(shape, 2 * len(CASE["widths"]), CASE["start_spread"])
    return np.asarray(np.array(CASE["truth"]) + offsets)


def autocorrelation_time(samples: Doubles) -> float:
    """Of steps x walkers: Sokal's window, on steps averaged in pairs until 16 lags hold it."""
    values = samples - samples.mean()
    variance, block = np.mean(values**2), 1
    while True:
        own = total = np.mean(values**2)
        done = len(values) <= 17
        for lag in range(1, min(17, len(values))):
            total += 2 * np.vdot(values[lag:], values[:-lag]) / values.size
            if lag * own >= 5 * total:
                done = True
                break
        if done:
            return max(float(block * total / variance), 1)
        values, block = (values[:-1:2] + values[1::2]) / 2, 2 * block
