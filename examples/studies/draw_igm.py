"""The counterparts of Figures 3 to 12 of Choudhury et al. (2025), on unseen density fields."""

import functools
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from reion import plot

K_H_PER_MPC = (0.05, 0.08, 0.1, 0.14, 0.21, 0.28, 0.35, 0.43)
BANDS = [f"k = {k} h/Mpc" for k in K_H_PER_MPC]
GAS = ["A", "mu", "sigma", "x_HII"]


def radii(bins: int) -> NDArray[np.float64]:
    return (np.arange(bins, dtype=float) + 0.5) * 5 / 3


def lognormal(gas: Any, r: NDArray[np.float64]) -> NDArray[np.float64]:
    a, mu, sigma = gas[:3]
    return np.asarray(
        a / (r * sigma * np.sqrt(2 * np.pi)) * np.exp(-(((np.log(r) - mu) / sigma) ** 2) / 2)
    )


spectrum = functools.partial(plot.spectrum, k_unit="h/Mpc")
sizes = functools.partial(plot.sizes, r_unit="Mpc/h")


def examples(data: dict[str, Any]) -> Figure:
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.4))
    truth, predicted = np.array(data["emulator"])
    for n, model in enumerate(data["examples"]):
        spectrum((K_H_PER_MPC, truth[:, n]), left, c=f"C{n}")
        spectrum((K_H_PER_MPC, predicted[:, n]), left, ls=":", c=f"C{n}")
        r = radii(len(model["sizes"]))
        sizes((r, model["sizes"]), right, c=f"C{n}", label=f"x_HII = {model['gas'][3]:.2f}")
        if None not in model["gas"]:
            sizes((r, lognormal(model["gas"], r)), right, ls="--", c=f"C{n}")
    left.set(title="simulated, and emulated (dotted)")
    right.set(title="measured, and fitted (dashed)")
    right.legend()
    return figure


def scatters(rows: dict[str, tuple[Any, list[str], list[float]]], log: bool = False) -> Figure:
    panels = [
        (title, *entry)
        for title, (points, names, r2) in rows.items()
        for entry in zip(names, *points, r2, strict=True)
    ]
    columns = min(len(panels), 4)
    figure, grid = plt.subplots(
        len(panels) // columns, columns, figsize=(2.6 * columns, 2.4 * len(panels) / columns)
    )
    for axes, (title, name, truth, predicted, r2) in zip(np.ravel(grid), panels, strict=True):
        axes.plot(truth, predicted, ".", ms=2)
        axes.plot([min(truth), max(truth)], [min(truth), max(truth)], "k", lw=0.6)
        axes.set(title=f"{name}{title}: R² = {r2:.3f}")
        if log or name == "ζ":
            axes.set(xscale="log", yscale="log")
    figure.supxlabel("true")
    figure.supylabel("predicted")
    return figure


def ratios(points: Any) -> Figure:
    figure, grid = plt.subplots(2, 4, figsize=(10, 4), sharex=True)
    for axes, name, ratio in zip(grid.flat, BANDS, np.divide(*points), strict=True):
        axes.hist(ratio, 40, range=(0.4, 1.6))
        axes.set(title=f"{name}: {ratio.mean():.2f} ± {ratio.std():.2f}")
    figure.supxlabel("true over emulated Δ²")
    return figure


def posterior(chain: NDArray[np.float64], example: dict[str, Any]) -> Figure:
    truth = example["truth"]
    figure = plot.posterior((GAS, chain.T), truth)
    inset = figure.add_axes((0.62, 0.65, 0.36, 0.3))
    r = radii(300)
    curves = [lognormal(gas, r) for gas in chain.T[:: 1 + chain.shape[1] // 1000]]
    inset.fill_between(r, *np.quantile(curves, [0.16, 0.84], axis=0), alpha=0.3, label="chain, 68%")
    sizes((r, lognormal(example["network"], r)), inset, c="C3", label="network")
    sizes((r, lognormal(truth, r)), inset, c="k", ls="--", label="true")
    inset.legend()
    return figure


def strangers(cases: dict[str, Any]) -> Figure:
    figure, grid = plt.subplots(len(cases), 2, figsize=(10, 3.2 * len(cases)))
    for (left, right), (name, case) in zip(grid, cases.items(), strict=True):
        groups = {
            "by_sizes": ("C0", "nearest in sizes"),
            "by_power": ("C2", "nearest in power"),
            "own": ("k", name.upper()),
        }
        for key, (colour, label) in groups.items():
            models = case.get(key, [case["model"]])
            fractions = sorted({f"{model['x_hii']:.2f}" for model in models})
            for model in models:
                spectrum((K_H_PER_MPC, model["delta2"]), left, c=colour, lw=1)
                sizes((radii(len(model["sizes"])), model["sizes"]), right, c=colour, lw=1)
            left.lines[-1].set_label(f"{label}: x_HII = {', '.join(fractions)}")
        left.plot(K_H_PER_MPC, np.exp(case["emulated_log_delta2"]), "k:", label="emulated")
        left.legend(fontsize=7)
    return figure


def figures(results: dict[str, Any], data: dict[str, Any]) -> dict[str, Figure]:
    r2 = results["r2_unseen_fields"]
    gas = {
        title: (data[key], GAS, r2[key]) for title, key in (("", "igm"), (", noisy", "igm_noisy"))
    }
    return {
        "examples": examples(data),
        "emulator": scatters({"": (data["emulator"], BANDS, r2["emulator"])}, log=True),
        "ratios": ratios(data["emulator"]),
        "posterior": posterior(np.array(data["chain"]), results["example"]),
        "gas": scatters(gas),
        "sources": scatters({"": (data["source"], ["log M_min", "ζ"], r2["source"])}),
        "nearest": strangers(data["strangers"]),
    }
